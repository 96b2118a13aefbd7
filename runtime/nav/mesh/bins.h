// A uniform grid that lists the boxes which touch each of its cells.
#ifndef KP_NAV_MESH_BINS_H
#define KP_NAV_MESH_BINS_H

#include "nav/mesh/plan.h"

typedef struct kp_bins {
  kp_plan origin;
  double per_metre;
  int columns, rows;
  int *starts; // Cell n lists items[starts[n]] up to items[starts[n + 1]], in rising order.
  int *items;
} kp_bins;

// Cells of a grid, both ends included.
typedef struct kp_bin_range {
  int first_column, last_column, first_row, last_row;
} kp_bin_range;

// Fits a grid to the boxes, with about `cells_each` cells for each. Reuses the memory of `bins`.
void kp_bins_fit(kp_bins *bins, const kp_plan_box *boxes, int count, double cells_each);

// For a grid whose origin and size are set: how many items it would list, and listing them.
double kp_bins_demand(const kp_bins *bins, const kp_plan_box *boxes, int count);
void kp_bins_fill(kp_bins *bins, const kp_plan_box *boxes, int count);

void kp_bins_free(kp_bins *bins);

// Whatever is outside the grid counts as in its outermost cells.
static inline kp_bin_range kp_bins_range(const kp_bins *bins, kp_plan_box box) {
  kp_plan lower = kp_plan_minus(box.lower, bins->origin);
  kp_plan upper = kp_plan_minus(box.upper, bins->origin);
  return (kp_bin_range){(int)kp_between(lower.x * bins->per_metre, 0, bins->columns - 1),
                        (int)kp_between(upper.x * bins->per_metre, 0, bins->columns - 1),
                        (int)kp_between(lower.z * bins->per_metre, 0, bins->rows - 1),
                        (int)kp_between(upper.z * bins->per_metre, 0, bins->rows - 1)};
}

static inline int kp_bins_cell(const kp_bins *bins, kp_plan point) {
  kp_bin_range range = kp_bins_range(bins, (kp_plan_box){point, point});
  return range.first_row * bins->columns + range.first_column;
}

#endif
