// Four floats at once, for the nodes of trees and for packets of triangles. The width is part of
// those layouts, so it is the same on every processor.
#ifndef KP_GEOMETRY_FLOAT4_H
#define KP_GEOMETRY_FLOAT4_H

#include <stdint.h>

#include "base/vector.h"

typedef float kp_float4 __attribute__((vector_size(16)));
typedef int32_t kp_int4 __attribute__((vector_size(16)));

static inline kp_float4 kp_float4_of(float v) { return (kp_float4){v, v, v, v}; }

static inline kp_float4 kp_float4_from(kp_vec3 v) { return (kp_float4){v.x, v.y, v.z, 0}; }

// Fills a vector with each of the first three lanes.
static inline void kp_float4_spread(kp_float4 lanes, kp_float4 spread[3]) {
  spread[0] = kp_float4_of(lanes[0]);
  spread[1] = kp_float4_of(lanes[1]);
  spread[2] = kp_float4_of(lanes[2]);
}

static inline kp_float4 kp_float4_select(kp_int4 mask, kp_float4 chosen, kp_float4 otherwise) {
  return (kp_float4)((mask & (kp_int4)chosen) | (~mask & (kp_int4)otherwise));
}

// kp_int4_signs packs the sign of each lane, and so the result of a comparison, into one bit.
#ifdef __SSE2__
static inline kp_float4 kp_float4_min(kp_float4 a, kp_float4 b) {
  return __builtin_ia32_minps(a, b);
}

static inline kp_float4 kp_float4_max(kp_float4 a, kp_float4 b) {
  return __builtin_ia32_maxps(a, b);
}

static inline unsigned kp_int4_signs(kp_int4 lanes) {
  return (unsigned)__builtin_ia32_movmskps((kp_float4)lanes);
}
#else
static inline kp_float4 kp_float4_min(kp_float4 a, kp_float4 b) {
  return kp_float4_select(a < b, a, b);
}

static inline kp_float4 kp_float4_max(kp_float4 a, kp_float4 b) {
  return kp_float4_select(a > b, a, b);
}

static inline unsigned kp_int4_signs(kp_int4 lanes) {
  kp_int4 bits = (lanes >> 31) & (kp_int4){1, 2, 4, 8};
  return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}
#endif

// Takes the lowest lane out of a set of signs.
static inline int kp_take_lane(unsigned *lanes) {
  int lane = __builtin_ctz(*lanes);
  *lanes &= *lanes - 1;
  return lane;
}

// Four boxes: the lower x, y and z of each, and then the upper.
typedef struct kp_bounds4 {
  kp_float4 sides[6];
} kp_bounds4;

static inline kp_bounds kp_bounds4_get(const kp_bounds4 *boxes, int lane) {
  const kp_float4 *sides = boxes->sides;
  return (kp_bounds){{sides[0][lane], sides[1][lane], sides[2][lane]},
                     {sides[3][lane], sides[4][lane], sides[5][lane]}};
}

static inline void kp_bounds4_set(kp_bounds4 *boxes, int lane, kp_bounds bounds) {
  boxes->sides[0][lane] = bounds.lower.x;
  boxes->sides[1][lane] = bounds.lower.y;
  boxes->sides[2][lane] = bounds.lower.z;
  boxes->sides[3][lane] = bounds.upper.x;
  boxes->sides[4][lane] = bounds.upper.y;
  boxes->sides[5][lane] = bounds.upper.z;
}

static inline kp_bounds4 kp_bounds4_of(kp_bounds bounds) {
  return (kp_bounds4){{kp_float4_of(bounds.lower.x), kp_float4_of(bounds.lower.y),
                       kp_float4_of(bounds.lower.z), kp_float4_of(bounds.upper.x),
                       kp_float4_of(bounds.upper.y), kp_float4_of(bounds.upper.z)}};
}

static inline unsigned kp_bounds4_overlap(const kp_bounds4 *first, const kp_bounds4 *second) {
  const kp_float4 *a = first->sides;
  const kp_float4 *b = second->sides;
  return kp_int4_signs((a[0] <= b[3]) & (a[1] <= b[4]) & (a[2] <= b[5]) & (b[0] <= a[3]) &
                       (b[1] <= a[4]) & (b[2] <= a[5]));
}

#endif
