#include "nav/grid/costs.h"

#include "base/vector.h"

// A line may pass near a cell that the body cannot enter, which must not add to its cost.
static inline float cell_cost(const kp_lattice *lattice, int x, int z) {
  kp_grid_record record = *kp_grid_record_at((const kp_grid *)lattice->cells, x, z);
  bool barred = record.terrain == KP_TERRAIN_WALL || lattice->costs[record.area] == INFINITY;
  return barred ? (float)lattice->least_cost : kp_grid_open_cell_cost(lattice, x, z);
}

float kp_grid_corner_cost(const kp_lattice *lattice, int x, int z) {
  int left = kp_most(x - 1, 0);
  int above = kp_most(z - 1, 0);
  return kp_max(kp_max(cell_cost(lattice, x, z), cell_cost(lattice, left, z)),
                kp_max(cell_cost(lattice, x, above), cell_cost(lattice, left, above)));
}

double kp_grid_node_cost(const kp_lattice *lattice, int x, int z) {
  return lattice->offset.x > 0 ? cell_cost(lattice, x, z) : kp_grid_corner_cost(lattice, x, z);
}

// Steps a line through the squares round the nodes, along one axis.
typedef struct crossing {
  int node, step, last;
  double next, interval; // As fractions of the line.
} crossing;

static crossing make_crossing(double from, double to, int size) {
  crossing made = {kp_least((int)from, size - 1), to > from ? 1 : -1, kp_least((int)to, size - 1),
                   .next = INFINITY};
  if (made.node == made.last) return made;
  made.interval = 1 / fabs(to - from);
  made.next = (to > from ? made.node + 1 - from : from - made.node) * made.interval;
  return made;
}

double kp_grid_line_cost(const kp_lattice *lattice, kp_spot from, kp_spot to) {
  double shift = 0.5 - lattice->offset.x;
  kp_cell size = lattice->cells->layout.size;
  crossing x = make_crossing(from.x + shift, to.x + shift, size.x);
  crossing z = make_crossing(from.z + shift, to.z + shift, size.z);
  double cost = 0;
  for (double done = 0;;) {
    crossing *first = x.next < z.next ? &x : &z;
    double until = first->next < 1 ? first->next : 1;
    if (until > done) cost += (until - done) * kp_grid_node_cost(lattice, x.node, z.node);
    if (until == 1) return cost * kp_spot_distance(from, to);
    done = until;
    first->node += first->step;
    first->next = first->node == first->last ? INFINITY : first->next + first->interval;
  }
}
