// Arithmetic on cells and boxes of them.
#ifndef KP_NAV_LATTICE_CELL_MATH_H
#define KP_NAV_LATTICE_CELL_MATH_H

#include "kipup/nav/cells.h"

static inline int kp_least(int a, int b) { return a < b ? a : b; }
static inline int kp_most(int a, int b) { return a > b ? a : b; }
static inline int kp_sign(int value) { return (value > 0) - (value < 0); }

static inline bool kp_cell_equals(kp_cell a, kp_cell b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline kp_cell kp_cell_add(kp_cell a, kp_cell b) {
  return (kp_cell){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline kp_cell kp_cell_subtract(kp_cell a, kp_cell b) {
  return (kp_cell){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline int64_t kp_cell_count(kp_cell size) { return (int64_t)size.x * size.y * size.z; }

static inline kp_cell kp_cell_box_size(kp_cell_box box) {
  return kp_cell_add(kp_cell_subtract(box.upper, box.lower), (kp_cell){1, 1, 1});
}

static inline kp_cell_box kp_cell_box_common(kp_cell_box a, kp_cell_box b) {
  return (kp_cell_box){
      {kp_most(a.lower.x, b.lower.x), kp_most(a.lower.y, b.lower.y), kp_most(a.lower.z, b.lower.z)},
      {kp_least(a.upper.x, b.upper.x), kp_least(a.upper.y, b.upper.y),
       kp_least(a.upper.z, b.upper.z)}};
}

// Splits a box of several cells at the roundest coordinate in it, so halves line up with bricks.
static inline void kp_cell_box_halve(kp_cell_box box, kp_cell_box halves[2]) {
  halves[0] = halves[1] = box;
  int *ends[3] = {&halves[0].upper.x, &halves[0].upper.y, &halves[0].upper.z};
  int *starts[3] = {&halves[1].lower.x, &halves[1].lower.y, &halves[1].lower.z};
  int axis = 0;
  for (int other = 1; other < 3; other++) {
    if ((*starts[other] ^ *ends[other]) > (*starts[axis] ^ *ends[axis])) axis = other;
  }
  int bit = 31 - __builtin_clz(*starts[axis] ^ *ends[axis]);
  *starts[axis] = *ends[axis] >> bit << bit;
  *ends[axis] = *starts[axis] - 1;
}

static inline kp_cell kp_next_cell(kp_cell at, kp_cell lower, kp_cell upper) {
  if (at.x < upper.x) return (kp_cell){at.x + 1, at.y, at.z};
  return at.y < upper.y ? (kp_cell){lower.x, at.y + 1, at.z}
                        : (kp_cell){lower.x, lower.y, at.z + 1};
}

// Runs over a box that is not empty, fastest along x.
#define KP_FOR_CELLS(at, ...)                                                                      \
  for (kp_cell lower_ = (__VA_ARGS__).lower, upper_ = (__VA_ARGS__).upper, (at) = lower_;          \
       (at).z <= upper_.z; (at) = kp_next_cell(at, lower_, upper_))

static inline bool kp_cell_box_is_empty(kp_cell_box box) {
  return box.lower.x > box.upper.x || box.lower.y > box.upper.y || box.lower.z > box.upper.z;
}

// The box grown on every side, and then cut down to a space of this size.
static inline kp_cell_box kp_cell_box_grown(kp_cell_box box, int by, kp_cell size) {
  return (kp_cell_box){
      {kp_most(box.lower.x - by, 0), kp_most(box.lower.y - by, 0), kp_most(box.lower.z - by, 0)},
      {kp_least(box.upper.x + by, size.x - 1), kp_least(box.upper.y + by, size.y - 1),
       kp_least(box.upper.z + by, size.z - 1)}};
}

static inline kp_cell_box kp_all_cells(kp_cell size) {
  return (kp_cell_box){{0, 0, 0}, {size.x - 1, size.y - 1, size.z - 1}};
}

#endif
