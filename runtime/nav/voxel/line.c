// Whether a body fits all along a straight line through voxels. The line is halved until its
// bounds are empty or small, and then measured exactly against each blocked voxel in them.
#include "nav/voxel/voxels.h"

// In voxels, along its longest axis.
#define SHORT_LINE 3.0

// A line's travel along one axis, and the span of a box there.
typedef struct travel {
  double from, change, lower, upper;
} travel;

// The least squared distance to the box while the line is between two fractions of its length,
// within which it stays on the same side of each face.
static double least_within(const travel axes[3], double start, double end) {
  double gaps[3] = {0};
  double rates[3] = {0};
  double slope = 0;
  double curve = 0;
  for (int i = 0; i < 3; i++) {
    double at = axes[i].from + axes[i].change * (start + end) / 2;
    if (at >= axes[i].lower && at <= axes[i].upper) continue;
    gaps[i] = axes[i].from - (at < axes[i].lower ? axes[i].lower : axes[i].upper);
    rates[i] = axes[i].change;
    slope += gaps[i] * rates[i];
    curve += rates[i] * rates[i];
  }
  double best = curve > 0 ? -slope / curve : start;
  best = best < start ? start : best > end ? end : best;
  double squared = 0;
  for (int i = 0; i < 3; i++) squared += (gaps[i] + rates[i] * best) * (gaps[i] + rates[i] * best);
  return squared;
}

// The first fraction past `start` at which the line crosses the plane of a face, or 1.
static double next_crossing(const travel axes[3], double start) {
  double next = 1;
  for (int i = 0; i < 6; i++) {
    const travel *axis = &axes[i / 2];
    if (axis->change == 0) continue;
    double fraction = ((i % 2 ? axis->upper : axis->lower) - axis->from) / axis->change;
    if (fraction > start && fraction < next) next = fraction;
  }
  return next;
}

// A capsule touches a voxel if its centre comes within its radius of the voxel made taller.
static bool touches(kp_spot from, kp_spot to, kp_girth girth, kp_cell voxel) {
  const travel axes[3] = {
      {from.x, to.x - from.x, voxel.x, voxel.x + 1},
      {from.y, to.y - from.y, voxel.y - girth.half_segment, voxel.y + 1 + girth.half_segment},
      {from.z, to.z - from.z, voxel.z, voxel.z + 1}};
  for (double start = 0; start < 1;) {
    double end = next_crossing(axes, start);
    if (least_within(axes, start, end) <= girth.radius * girth.radius) return true;
    start = end;
  }
  return false;
}

static int lowest(double a, double b, double reach) { return (int)((a < b ? a : b) - reach); }
static int highest(double a, double b, double reach) { return (int)((a > b ? a : b) + reach); }

static bool is_stretch_clear(const kp_lattice *lattice, kp_spot from, kp_spot to, kp_girth girth) {
  const kp_voxels *voxels = (const kp_voxels *)lattice->cells;
  uint32_t volumes = ((const kp_voxel_layer *)lattice->layer)->volumes;
  double wide = girth.radius;
  double tall = girth.radius + girth.half_segment;
  kp_cell_box box = {
      {lowest(from.x, to.x, wide), lowest(from.y, to.y, tall), lowest(from.z, to.z, wide)},
      {highest(from.x, to.x, wide), highest(from.y, to.y, tall), highest(from.z, to.z, wide)}};
  box = kp_cell_box_grown(box, 0, voxels->cells.layout.size);
  bool is_small = kp_cell_count(kp_cell_box_size(box)) < 1 << 15;
  if (is_small && !kp_voxels_may_block(voxels, volumes, box)) return true;
  if (fabs(to.x - from.x) > SHORT_LINE || fabs(to.y - from.y) > SHORT_LINE ||
      fabs(to.z - from.z) > SHORT_LINE) {
    kp_spot middle = kp_spot_between(from, to, 0.5);
    return is_stretch_clear(lattice, middle, to, girth) &&
           is_stretch_clear(lattice, from, middle, girth);
  }
  uint64_t within = ((uint64_t)2 << (box.upper.x - box.lower.x)) - 1;
  for (int z = box.lower.z; z <= box.upper.z; z++) {
    for (int y = box.lower.y; y <= box.upper.y; y++) {
      uint64_t row = kp_voxels_row(voxels, volumes, box.lower.x, y, z) & within;
      for (; row; row &= row - 1) {
        if (touches(from, to, girth, (kp_cell){box.lower.x + __builtin_ctzll(row), y, z})) {
          return false;
        }
      }
    }
  }
  return true;
}

static bool is_inside(kp_cell size, kp_spot center, kp_girth girth) {
  double tall = girth.radius + girth.half_segment;
  return center.x > girth.radius && center.x + girth.radius < size.x && center.y > tall &&
         center.y + tall < size.y && center.z > girth.radius && center.z + girth.radius < size.z;
}

bool kp_voxels_is_clear(const kp_lattice *lattice, kp_spot from, kp_spot to, kp_girth girth) {
  kp_cell size = lattice->cells->layout.size;
  return is_inside(size, from, girth) && is_inside(size, to, girth) &&
         is_stretch_clear(lattice, from, to, girth);
}
