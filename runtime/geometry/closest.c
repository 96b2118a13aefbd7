#include "geometry/closest.h"

#include "geometry/axes.h"

// How far along a segment, from 0 to 1, the nearest point to `offset` is.
static float fraction_along(kp_vec3 offset, kp_vec3 span) {
  float squared = kp_length_squared(span);
  return squared > 1e-30F ? kp_clamp(kp_dot(offset, span) / squared, 0, 1) : 0;
}

kp_vec3 kp_closest_on_segment(kp_vec3 point, const kp_vec3 ends[2]) {
  kp_vec3 span = kp_subtract(ends[1], ends[0]);
  return kp_add_scaled(ends[0], span, fraction_along(kp_subtract(point, ends[0]), span));
}

kp_vec3 kp_face_normal(const kp_vec3 corners[3]) {
  kp_vec3 area = kp_cross(kp_subtract(corners[1], corners[0]), kp_subtract(corners[2], corners[0]));
  return kp_unit_or(area, KP_ZERO);
}

static inline unsigned is_beyond(kp_vec3 point, kp_vec3 from, kp_vec3 to, kp_vec3 normal) {
  return kp_dot(kp_cross(kp_subtract(to, from), normal), kp_subtract(point, from)) > 0;
}

unsigned kp_edges_facing(kp_vec3 point, const kp_vec3 corners[3], kp_vec3 normal) {
  if (kp_length_squared(normal) == 0) return 7;
  return is_beyond(point, corners[0], corners[1], normal) |
         is_beyond(point, corners[1], corners[2], normal) << 1 |
         is_beyond(point, corners[2], corners[0], normal) << 2;
}

kp_vec3 kp_closest_on_triangle(kp_vec3 point, const kp_vec3 corners[3]) {
  kp_vec3 normal = kp_face_normal(corners);
  unsigned edges = kp_edges_facing(point, corners, normal);
  kp_vec3 nearest = kp_add_scaled(point, normal, kp_dot(normal, kp_subtract(corners[0], point)));
  float least = FLT_MAX;
  for (int edge = 0; edge < 3; edge++) {
    if (!(edges >> edge & 1)) continue;
    kp_vec3 on_edge =
        kp_closest_on_segment(point, (kp_vec3[]){corners[edge], corners[(edge + 1) % 3]});
    float squared = kp_length_squared(kp_subtract(point, on_edge));
    if (squared < least) nearest = on_edge;
    least = kp_min(least, squared);
  }
  return nearest;
}

// Starts from where the lines pass each other, and then projects onto each segment in turn. Cross
// products keep nearly parallel lines accurate where the usual determinant cancels.
kp_point_pair kp_closest_of_segments(const kp_vec3 first[2], const kp_vec3 second[2]) {
  kp_vec3 first_span = kp_subtract(first[1], first[0]);
  kp_vec3 second_span = kp_subtract(second[1], second[0]);
  kp_vec3 offset = kp_subtract(second[0], first[0]);
  float along_first =
      fraction_along(kp_cross(offset, second_span), kp_cross(first_span, second_span));
  float along_second =
      fraction_along(kp_subtract(kp_scale(first_span, along_first), offset), second_span);
  along_first = fraction_along(kp_add_scaled(offset, second_span, along_second), first_span);
  return (kp_point_pair){kp_add_scaled(first[0], first_span, along_first),
                         kp_add_scaled(second[0], second_span, along_second)};
}

static kp_vec3 closest_in_box(kp_vec3 point, kp_vec3 half_size) {
  return kp_highest(kp_lowest(point, half_size), kp_negate(half_size));
}

// Half the derivative of the squared distance to the box, at a fraction along the segment.
static inline float slope_at(kp_vec3 start, kp_vec3 span, float fraction, kp_vec3 half_size) {
  kp_vec3 point = kp_add_scaled(start, span, fraction);
  return kp_dot(span, kp_subtract(point, closest_in_box(point, half_size)));
}

// The slope only rises, and is linear between the places where the segment crosses the planes of
// the faces. Those narrow its root down to one linear stretch.
static float fraction_nearest_box(kp_vec3 start, kp_vec3 span, kp_vec3 half_size) {
  float fractions[2] = {0, 1};
  float slopes[2] = {slope_at(start, span, 0, half_size), slope_at(start, span, 1, half_size)};
  if (slopes[0] >= 0) return 0;
  if (slopes[1] <= 0) return 1;
  for (int face = 0; face < 6; face++) {
    int axis = face / 2;
    float plane = kp_component(half_size, axis) * (face & 1 ? -1.0F : 1.0F);
    float crossing = (plane - kp_component(start, axis)) / kp_component(span, axis);
    if (!(crossing > fractions[0] && crossing < fractions[1])) continue;
    float slope = slope_at(start, span, crossing, half_size);
    fractions[slope > 0] = crossing;
    slopes[slope > 0] = slope;
  }
  return fractions[0] + (fractions[1] - fractions[0]) * (slopes[0] / (slopes[0] - slopes[1]));
}

kp_point_pair kp_closest_of_segment_and_box(const kp_vec3 ends[2], kp_vec3 half_size) {
  kp_vec3 span = kp_subtract(ends[1], ends[0]);
  kp_vec3 point = kp_add_scaled(ends[0], span, fraction_nearest_box(ends[0], span, half_size));
  return (kp_point_pair){point, closest_in_box(point, half_size)};
}
