#include "character/props.h"

static kp_vec3 center_of(const kp_body_record *body) {
  return kp_to_world(body->transform, body->shape->mass.center);
}

kp_vec3 kp_point_velocity(const kp_body_record *body, kp_vec3 point) {
  kp_vec3 arm = kp_subtract(point, center_of(body));
  return kp_add(body->velocity, kp_cross(body->angular_velocity, arm));
}
