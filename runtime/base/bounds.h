// Arithmetic on axis-aligned boxes.
#ifndef KP_BASE_BOUNDS_H
#define KP_BASE_BOUNDS_H

#include "base/vector.h"

// Holds nothing, and leaves a union unchanged.
#define KP_EMPTY_BOUNDS ((kp_bounds){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}})

static inline kp_bounds kp_bounds_union(kp_bounds a, kp_bounds b) {
  return (kp_bounds){kp_lowest(a.lower, b.lower), kp_highest(a.upper, b.upper)};
}

static inline kp_bounds kp_bounds_with_point(kp_bounds bounds, kp_vec3 point) {
  return (kp_bounds){kp_lowest(bounds.lower, point), kp_highest(bounds.upper, point)};
}

static inline kp_bounds kp_bounds_grown(kp_bounds bounds, float margin) {
  kp_vec3 growth = {margin, margin, margin};
  return (kp_bounds){kp_subtract(bounds.lower, growth), kp_add(bounds.upper, growth)};
}

static inline kp_vec3 kp_bounds_center(kp_bounds bounds) {
  return kp_scale(kp_add(bounds.lower, bounds.upper), 0.5F);
}

static inline bool kp_bounds_overlap(kp_bounds a, kp_bounds b) {
  return a.lower.x <= b.upper.x && a.lower.y <= b.upper.y && a.lower.z <= b.upper.z &&
         b.lower.x <= a.upper.x && b.lower.y <= a.upper.y && b.lower.z <= a.upper.z;
}

static inline bool kp_bounds_contain(kp_bounds outer, kp_bounds inner) {
  return outer.lower.x <= inner.lower.x && outer.lower.y <= inner.lower.y &&
         outer.lower.z <= inner.lower.z && inner.upper.x <= outer.upper.x &&
         inner.upper.y <= outer.upper.y && inner.upper.z <= outer.upper.z;
}

#endif
