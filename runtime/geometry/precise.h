// Vectors in double precision. GJK, EPA and hulls take differences of nearly equal points, and
// floats would leave them no digits for a small shape on a large floor.
#ifndef KP_GEOMETRY_PRECISE_H
#define KP_GEOMETRY_PRECISE_H

#include "base/vector.h"

typedef struct kp_precise {
  double x, y, z;
} kp_precise;

static inline kp_precise kp_precise_of(kp_vec3 v) { return (kp_precise){v.x, v.y, v.z}; }

static inline kp_vec3 kp_rounded(kp_precise v) {
  return (kp_vec3){(float)v.x, (float)v.y, (float)v.z};
}

static inline kp_precise kp_precise_subtract(kp_precise a, kp_precise b) {
  return (kp_precise){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline kp_precise kp_precise_scale(kp_precise v, double factor) {
  return (kp_precise){v.x * factor, v.y * factor, v.z * factor};
}

static inline kp_precise kp_precise_add_scaled(kp_precise base, kp_precise v, double factor) {
  return (kp_precise){base.x + v.x * factor, base.y + v.y * factor, base.z + v.z * factor};
}

static inline double kp_precise_dot(kp_precise a, kp_precise b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline kp_precise kp_precise_cross(kp_precise a, kp_precise b) {
  return (kp_precise){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Zero stays zero.
static inline kp_precise kp_precise_unit(kp_precise v) {
  double squared = kp_precise_dot(v, v);
  return squared > 0 ? kp_precise_scale(v, 1 / sqrt(squared)) : v;
}

// Along the triangle's normal, and twice its area long.
static inline kp_precise kp_precise_area(kp_precise a, kp_precise b, kp_precise c) {
  return kp_precise_cross(kp_precise_subtract(b, a), kp_precise_subtract(c, a));
}

#endif
