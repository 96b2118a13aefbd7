// What a character does to the dynamic bodies that it walks into and stands on.
#ifndef KP_CHARACTER_PROPS_H
#define KP_CHARACTER_PROPS_H

#include "character/move.h"

// The velocity of the point of a body that is at `point` in the world.
kp_vec3 kp_point_velocity(const kp_body_record *body, kp_vec3 point);

#endif
