// Whether a body fits all along a straight line over a grid.
#include "nav/grid/grid.h"

// In cells. A line that goes less far across the rows lies along them.
#define LEAST_SLANT 1e-9

enum { FRACTION_BITS = 39 }; // Leaves room for the widest band in the largest grid.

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

static disc_sweep make_sweep(place low, place high, double radius) {
  disc_sweep sweep = {low, high, .radius = radius};
  double along = sweep.high.along - sweep.low.along;
  double across = sweep.high.across - sweep.low.across;
  if (across < LEAST_SLANT) return sweep;
  double scale = radius / sqrt(along * along + across * across);
  sweep.offset = (place){across * scale, -along * scale};
  sweep.slope = along / across;
  return sweep;
}

// How far the flank on one side, 1 or -1, reaches within a row. The area is convex, so that is
// where the row is nearest to the end that lies furthest to that side.
static double flank_in_row(const disc_sweep *sweep, double side, double row) {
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

static inline bool has_bits(const uint8_t *bits, unsigned first, int past_first) {
  for (; past_first >= KP_BITS_READ; first += KP_BITS_READ, past_first -= KP_BITS_READ) {
    if (kp_bits_from(bits, first)) return true;
  }
  return kp_bits_from(bits, first) << (63 - past_first);
}

// Kept apart, so that the loop that seldom calls it has the registers to itself.
static __attribute__((noinline)) bool touches_row(const kp_bitmap *bitmap, const place ends[2],
                                                  double radius, int row) {
  disc_sweep sweep = make_sweep(ends[0], ends[1], radius);
  int first = (int)flank_in_row(&sweep, -1, row);
  int last = kp_least((int)flank_in_row(&sweep, 1, row), bitmap->width - 1);
  return has_bits(bitmap->bits, row * bitmap->width + first, kp_most(last - first, 0));
}

static inline double lesser(double a, double b) { return a < b ? a : b; }
static inline double greater(double a, double b) { return a > b ? a : b; }
static inline int64_t fixed(double cells) {
  return (int64_t)(cells * ((int64_t)1 << FRACTION_BITS));
}

// The endless strip that a sweep lies in, in fixed point: where it starts in the sweep's first row,
// how far it spans along a row, and how far it slides from one row to the next.
typedef struct band {
  int64_t start, span, step;
} band;

static inline band make_band(const kp_bitmap *bitmap, const place ends[2], double radius, int row) {
  double along = ends[1].along - ends[0].along;
  double across = ends[1].across - ends[0].across;
  if (across < 1) return (band){0, fixed(bitmap->width), 0}; // Its slope may be too large to hold.
  double slope = along / across;
  double reach = radius / across * sqrt(along * along + across * across) + fabs(slope) / 2;
  double middle = ends[0].along + (row + 0.5 - ends[0].across) * slope;
  int64_t rounding = bitmap->height; // Each step may be off by one unit.
  return (band){fixed(middle - reach) - rounding, fixed(2 * reach) + 2 * rounding, fixed(slope)};
}

// For rows in which the band is the sweep, and fits in one read. It must start in the first of
// them.
static inline bool is_band_clear(const kp_bitmap *bitmap, band strip, int row, int count) {
  uint64_t start = strip.start + ((uint64_t)row * bitmap->width << FRACTION_BITS);
  uint64_t step = strip.step + ((uint64_t)bitmap->width << FRACTION_BITS);
  for (; count > 0; count--, start += step) {
    unsigned first = start >> FRACTION_BITS;
    unsigned last = (start + strip.span) >> FRACTION_BITS;
    if (kp_bits_from(bitmap->bits, first) << ((first - last - 1) & 63)) return false;
  }
  return true;
}

// The inner rows go first, since they are the quickest and block most lines. Beside an end the band
// is more than the sweep, even when cut down to its bounds, so a blocked cell needs a closer look.
static inline bool is_sweep_clear(const kp_bitmap *bitmap, const place ends[2], double radius) {
  double least = lesser(ends[0].along, ends[1].along) - radius;
  double most = greater(ends[0].along, ends[1].along) + radius;
  double bottom = ends[0].across - radius;
  double top = ends[1].across + radius;
  if (!(lesser(least, bottom) > 0 && most < bitmap->width && top < bitmap->height)) return false;
  int row = (int)bottom;
  band strip = make_band(bitmap, ends, radius, row);
  int inner = (int)(ends[0].across + radius) + 1;
  int inner_count = kp_most((int)(ends[1].across - radius) - inner, 0);
  if (strip.span >> FRACTION_BITS >= KP_BITS_READ - 1) inner_count = 0;
  band within = {strip.start + (inner - row) * strip.step, strip.span, strip.step};
  if (!is_band_clear(bitmap, within, inner, inner_count)) return false;
  for (int i = 0, count = (int)top - row + 1 - inner_count; i < count; i++) {
    int passed = i < inner - row ? i : i + inner_count;
    int64_t start = strip.start + passed * strip.step;
    int first = kp_most((int)(start >> FRACTION_BITS), (int)least);
    int past = kp_least((int)((start + strip.span) >> FRACTION_BITS), (int)most) - first;
    if (past < 0 || !has_bits(bitmap->bits, (row + passed) * bitmap->width + first, past)) continue;
    if (touches_row(bitmap, ends, radius, row + passed)) return false;
  }
  return true;
}

// Takes the rows or the columns, whichever the line crosses fewer of. Which that is, and which way
// the line goes, cannot be predicted, so they index tables and choose no branch.
bool kp_grid_is_clear(const kp_lattice *lattice, kp_spot from, kp_spot to, kp_girth girth) {
  const kp_grid_layer *layer = lattice->layer;
  const double spots[2][2] = {{from.x, from.z}, {to.x, to.z}};
  int steep = fabs(to.x - from.x) < fabs(to.z - from.z);
  int falls = ((to.z < from.z) | (to.x < from.x) << 1) >> steep & 1;
  const place ends[2] = {{spots[falls][steep], spots[falls][!steep]},
                         {spots[!falls][steep], spots[!falls][!steep]}};
  return is_sweep_clear(steep ? &layer->columns : &layer->rows, ends, girth.radius);
}
