// What it costs a body to cross a grid, for each cell of the way.
#ifndef KP_NAV_GRID_COSTS_H
#define KP_NAV_GRID_COSTS_H

#include "nav/grid/grid.h"

// For a cell that the body can enter.
static inline float kp_grid_open_cell_cost(const kp_lattice *lattice, int x, int z) {
  kp_grid_record record = *kp_grid_record_at((const kp_grid *)lattice->cells, x, z);
  return lattice->costs[record.area] * (float)(record.extra_weight + 1);
}

// A node on a corner costs as much as the dearest cell round it.
float kp_grid_corner_cost(const kp_lattice *lattice, int x, int z);
double kp_grid_node_cost(const kp_lattice *lattice, int x, int z);
double kp_grid_line_cost(const kp_lattice *lattice, kp_spot from, kp_spot to);

#endif
