// Straight lines over a grid: whether a body fits all along one, and what it costs.
#include "base/vector.h"
#include "nav/grid/grid.h"

// A position along a bitmap's rows, and across them.
typedef struct place {
  double along, across;
} place;

// The area that a disc sweeps as it goes up across the rows. Each flank is an arc round each end,
// and a line between them.
typedef struct disc_sweep {
  place low, high;
  double radius;
  double slope;
  place offset; // From an end to where the line of the flank that faces along the rows begins.
} disc_sweep;

static disc_sweep make_sweep(place from, place to, double radius) {
  disc_sweep sweep = {from.across < to.across ? from : to, from.across < to.across ? to : from,
                      .radius = radius};
  double along = sweep.high.along - sweep.low.along;
  double across = sweep.high.across - sweep.low.across;
  if (across < 1e-9) return sweep;
  double scale = radius / sqrt(along * along + across * across);
  sweep.offset = (place){across * scale, -along * scale};
  sweep.slope = along / across;
  return sweep;
}

// How far the flank on one side, 1 or -1, reaches within a row. The area is convex, so that is
// where the row is nearest to the end that lies furthest to that side.
static inline double flank_in_row(const disc_sweep *sweep, double side, double row) {
  const place *end = (sweep->high.along - sweep->low.along) * side > 0 ? &sweep->high : &sweep->low;
  double across = end->across < row ? row : end->across;
  across = across > row + 1 ? row + 1 : across;
  if (sweep->offset.along > 0) {
    double on_line = across - side * sweep->offset.across;
    if (on_line > sweep->low.across && on_line < sweep->high.across) {
      return sweep->low.along + side * sweep->offset.along +
             (on_line - sweep->low.across) * sweep->slope;
    }
    end = on_line <= sweep->low.across ? &sweep->low : &sweep->high;
  }
  double squared = sweep->radius * sweep->radius - (across - end->across) * (across - end->across);
  return end->along + side * (squared > 0 ? sqrt(squared) : 0);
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

static bool are_rows_clear(const kp_bitmap *bitmap, const disc_sweep *sweep, int row,
                           int last_row) {
  for (; row <= last_row; row++) {
    int first = (int)flank_in_row(sweep, -1, row);
    int last = kp_least((int)flank_in_row(sweep, 1, row), bitmap->width - 1);
    if (has_bits(bitmap->words + (ptrdiff_t)row * bitmap->stride, first, last)) return false;
  }
  return true;
}

// For rows in which both flanks are lines, so that their span only slides along.
static bool is_band_clear(const kp_bitmap *bitmap, const disc_sweep *sweep, int row, int last_row) {
  double middle = sweep->low.along + (row + 0.5 - sweep->low.across) * sweep->slope;
  double reach = sweep->offset.along - sweep->offset.across * sweep->slope + fabs(sweep->slope) / 2;
  int64_t first = (int64_t)((middle - reach) * 0x1p44);
  int64_t last = (int64_t)((middle + reach) * 0x1p44);
  int64_t step = (int64_t)(sweep->slope * 0x1p44);
  const uint64_t *words = bitmap->words + (ptrdiff_t)row * bitmap->stride;
  for (; row <= last_row; row++, words += bitmap->stride, first += step, last += step) {
    if (has_bits(words, kp_most((int)(first >> 44), 0),
                 kp_least((int)(last >> 44), bitmap->width - 1)))
      return false;
  }
  return true;
}

static bool is_sweep_clear(const kp_bitmap *bitmap, place from, place to, double radius) {
  if (!is_inside(bitmap, from, radius) || !is_inside(bitmap, to, radius)) return false;
  disc_sweep sweep = make_sweep(from, to, radius);
  int first = (int)(sweep.low.across - radius);
  int last = (int)(sweep.high.across + radius);
  int band_first = (int)(sweep.low.across + fabs(sweep.offset.across)) + 1;
  int band_last = (int)(sweep.high.across - fabs(sweep.offset.across)) - 1;
  if (band_first > band_last) return are_rows_clear(bitmap, &sweep, first, last);
  return is_band_clear(bitmap, &sweep, band_first, band_last) &&
         are_rows_clear(bitmap, &sweep, first, band_first - 1) &&
         are_rows_clear(bitmap, &sweep, band_last + 1, last);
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
