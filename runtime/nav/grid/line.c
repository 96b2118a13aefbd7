// Straight lines over a grid: whether a body fits all along one, and what it costs.
#include "base/vector.h"
#include "nav/grid/grid.h"

// A position along a bitmap's rows, and across them.
typedef struct place {
  double along, across;
} place;

// One side of the area that a disc sweeps: an arc round each end, and a line between them.
typedef struct sweep_flank {
  place low, high;
  double line_start, line_end; // Across.
  double base, slope;
  double peak; // Where it reaches furthest.
  double squared_radius;
} sweep_flank;

// The flank that faces along the rows, of a sweep that goes up across them.
static sweep_flank make_flank(place low, place high, double radius) {
  double along = high.along - low.along;
  double across = high.across - low.across;
  sweep_flank made = {low, high, .peak = along > 0 ? high.across : low.across,
                      .squared_radius = radius * radius};
  if (across < 1e-12) {
    made.low = made.high = along > 0 ? high : low;
    made.line_start = made.line_end = low.across;
    return made;
  }
  double scale = radius / sqrt(along * along + across * across);
  made.line_start = low.across - along * scale;
  made.line_end = high.across - along * scale;
  made.slope = along / across;
  made.base = low.along + across * scale;
  return made;
}

// The swept area is convex, so within a row it reaches furthest where it is nearest to its peak.
static inline double furthest_in_row(const sweep_flank *flank, double row) {
  double across = flank->peak < row ? row : flank->peak;
  across = across > row + 1 ? row + 1 : across;
  if (across > flank->line_start && across < flank->line_end) {
    return flank->base + (across - flank->line_start) * flank->slope;
  }
  const place *end = across <= flank->line_start ? &flank->low : &flank->high;
  double squared = flank->squared_radius - (across - end->across) * (across - end->across);
  return end->along + (squared > 0 ? sqrt(squared) : 0);
}

static inline bool has_bits(const uint64_t *row, int first, int last) {
  uint64_t bits = row[first >> 6] & UINT64_MAX << (first & 63);
  for (int word = first >> 6; word < last >> 6; bits = row[++word]) {
    if (bits) return true;
  }
  return bits << (63 - (last & 63));
}

static bool is_inside(const kp_bitmap *bitmap, place center, double radius) {
  return center.along - radius > 0 && center.along + radius < bitmap->width &&
         center.across - radius > 0 && center.across + radius < bitmap->height;
}

static bool is_sweep_clear(const kp_bitmap *bitmap, place from, place to, double radius) {
  if (!is_inside(bitmap, from, radius) || !is_inside(bitmap, to, radius)) return false;
  place low = from.across < to.across ? from : to;
  place high = from.across < to.across ? to : from;
  sweep_flank right = make_flank(low, high, radius);
  sweep_flank left =
      make_flank((place){-low.along, low.across}, (place){-high.along, high.across}, radius);
  for (int row = (int)(low.across - radius); row <= (int)(high.across + radius); row++) {
    int first = (int)-furthest_in_row(&left, row);
    int last = kp_least((int)furthest_in_row(&right, row), bitmap->width - 1);
    if (has_bits(bitmap->words + (ptrdiff_t)row * bitmap->stride, first, last)) return false;
  }
  return true;
}

// Takes the rows or the columns, whichever the line crosses fewer of.
bool kp_grid_is_clear(const kp_lattice *lattice, kp_spot from, kp_spot to, kp_girth girth) {
  const kp_grid_layer *layer = lattice->layer;
  if (fabs(to.x - from.x) >= fabs(to.z - from.z)) {
    return is_sweep_clear(&layer->rows, (place){from.x, from.z}, (place){to.x, to.z}, girth.radius);
  }
  return is_sweep_clear(&layer->columns, (place){from.z, from.x}, (place){to.z, to.x},
                        girth.radius);
}

// A line may pass near a cell that the body cannot enter, which must not add to its cost.
static float cell_cost(const kp_lattice *lattice, int x, int z) {
  kp_grid_record record = *kp_grid_record_at((const kp_grid *)lattice->cells, x, z);
  bool barred = record.terrain == KP_TERRAIN_WALL || lattice->costs[record.area] == INFINITY;
  if (barred) return (float)lattice->least_cost;
  return lattice->costs[record.area] * (float)(record.extra_weight + 1);
}

// A node on a corner costs as much as the dearest cell round it.
double kp_grid_node_cost(const kp_lattice *lattice, int x, int z) {
  float cost = cell_cost(lattice, x, z);
  if (lattice->offset.x != 0) return cost;
  int left = kp_most(x - 1, 0);
  int above = kp_most(z - 1, 0);
  return kp_max(kp_max(cost, cell_cost(lattice, left, z)),
                kp_max(cell_cost(lattice, x, above), cell_cost(lattice, left, above)));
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
