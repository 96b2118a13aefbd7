// Rotations as three axes, which are cheaper than a quaternion to apply more than once.
#ifndef KP_GEOMETRY_AXES_H
#define KP_GEOMETRY_AXES_H

#include "base/bounds.h"

static inline float kp_component(kp_vec3 vector, int axis) {
  return (const float[]){vector.x, vector.y, vector.z}[axis];
}

static inline kp_vec3 kp_unit_axis(int axis) {
  return (kp_vec3){(float)(axis == 0), (float)(axis == 1), (float)(axis == 2)};
}

static inline float kp_largest(kp_vec3 v) { return kp_max(v.x, kp_max(v.y, v.z)); }
static inline float kp_smallest(kp_vec3 v) { return kp_min(v.x, kp_min(v.y, v.z)); }

static inline kp_vec3 kp_y_axis_of(kp_quat q) {
  return (kp_vec3){2 * (q.x * q.y - q.w * q.z), 1 - 2 * (q.x * q.x + q.z * q.z),
                   2 * (q.y * q.z + q.w * q.x)};
}

static inline void kp_axes_of(kp_quat q, kp_vec3 axes[3]) {
  axes[0] = (kp_vec3){1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.w * q.z),
                      2 * (q.x * q.z - q.w * q.y)};
  axes[1] = kp_y_axis_of(q);
  axes[2] = (kp_vec3){2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x),
                      1 - 2 * (q.x * q.x + q.y * q.y)};
}

static inline kp_vec3 kp_out_of_axes(const kp_vec3 axes[3], kp_vec3 local) {
  return kp_add_scaled(kp_add_scaled(kp_scale(axes[0], local.x), axes[1], local.y), axes[2],
                       local.z);
}

static inline kp_vec3 kp_into_axes(const kp_vec3 axes[3], kp_vec3 vector) {
  return (kp_vec3){kp_dot(axes[0], vector), kp_dot(axes[1], vector), kp_dot(axes[2], vector)};
}

static inline kp_bounds kp_bounds_around(kp_vec3 center, kp_vec3 half_size) {
  return (kp_bounds){kp_subtract(center, half_size), kp_add(center, half_size)};
}

static inline kp_vec3 kp_bounds_half_size(kp_bounds bounds) {
  return kp_scale(kp_subtract(bounds.upper, bounds.lower), 0.5F);
}

static inline kp_bounds kp_bounds_moved(kp_bounds bounds, kp_vec3 offset) {
  return (kp_bounds){kp_add(bounds.lower, offset), kp_add(bounds.upper, offset)};
}

// The half size of the bounds of a box that lies along the axes.
static inline kp_vec3 kp_turned_half_size(const kp_vec3 axes[3], kp_vec3 half_size) {
  kp_vec3 spans[3] = {kp_abs(axes[0]), kp_abs(axes[1]), kp_abs(axes[2])};
  return kp_out_of_axes(spans, half_size);
}

// Bounds for what lies within `bounds`, once it is moved by a transform.
static inline kp_bounds kp_bounds_transformed(kp_bounds bounds, kp_transform transform) {
  kp_vec3 axes[3];
  kp_axes_of(transform.rotation, axes);
  kp_vec3 center = kp_add(transform.position, kp_out_of_axes(axes, kp_bounds_center(bounds)));
  return kp_bounds_around(center, kp_turned_half_size(axes, kp_bounds_half_size(bounds)));
}

// The same placement, measured from another origin.
static inline kp_transform kp_transform_from(kp_vec3 origin, kp_transform transform) {
  return (kp_transform){kp_subtract(transform.position, origin), transform.rotation};
}

#endif
