// Vectors, rotations and directions. Metres and radians; right-handed, +Y up, -Z forward, +X right.
// Every function gives the same bits on every platform, and never NaN for arguments in range.
#ifndef KIPUP_BASE_MATH_H
#define KIPUP_BASE_MATH_H

#include "kipup/base/export.h"

// The core refuses coordinates, sizes, speeds and impulses beyond this.
#define KP_MAX_MAGNITUDE 1.0e6F

typedef struct kp_vec3 {
  float x, y, z;
} kp_vec3;

// A rotation, of unit length. The identity is {0, 0, 0, 1}.
typedef struct kp_quat {
  float x, y, z, w;
} kp_quat;

typedef struct kp_transform {
  kp_vec3 position;
  kp_quat rotation;
} kp_transform;

// An axis-aligned box, closed on every side.
typedef struct kp_bounds {
  kp_vec3 lower, upper;
} kp_bounds;

typedef enum kp_side { KP_SIDE_LEFT, KP_SIDE_RIGHT } kp_side;

// Unit length, however long or short the vector is. Zero stays zero.
KP_API kp_vec3 kp_vec3_normalized(kp_vec3 vector);

// From 0 to pi; 0 if either vector is zero.
KP_API float kp_vec3_angle(kp_vec3 from, kp_vec3 to);

// The turn about `axis` from one vector to the other, ignoring their parts along it. Positive is
// to the left when the axis is up. Dead behind is +pi.
KP_API float kp_vec3_signed_angle(kp_vec3 from, kp_vec3 to, kp_vec3 axis);

// Which way to turn from `forward` to `direction`. Dead ahead and dead behind count as left.
KP_API kp_side kp_vec3_side(kp_vec3 forward, kp_vec3 direction, kp_vec3 up);

// The vector without its part along `normal`, which may have any length.
KP_API kp_vec3 kp_vec3_project_on_plane(kp_vec3 vector, kp_vec3 normal);

// The cross product on the ground plane: the y of the 3D one, positive when `to` is to the left.
KP_API float kp_vec3_cross2(kp_vec3 from, kp_vec3 to);

// Turns a vector towards a direction by at most `max_angle`, keeping its length.
KP_API kp_vec3 kp_vec3_rotate_towards(kp_vec3 vector, kp_vec3 direction, float max_angle);

// The unit normal on the side from which the corners run anticlockwise; zero if there is no area.
KP_API kp_vec3 kp_triangle_normal(kp_vec3 first, kp_vec3 second, kp_vec3 third);

// The axis may have any length; a zero axis gives the identity.
KP_API kp_quat kp_quat_axis_angle(kp_vec3 axis, float angle);

// Takes -Z to `forward`, with +Y as near to `up` as that allows. Looking along `up` is the end
// of a pitch from the unturned pose. A zero forward gives the identity.
KP_API kp_quat kp_quat_look(kp_vec3 forward, kp_vec3 up);

// The shortest rotation from one direction to another; a fixed half turn for opposite ones.
KP_API kp_quat kp_quat_between(kp_vec3 from, kp_vec3 to);

// The angle between two rotations, from 0 to pi.
KP_API float kp_quat_angle(kp_quat from, kp_quat to);

// Interpolates at a constant rate, the short way round.
KP_API kp_quat kp_quat_slerp(kp_quat from, kp_quat to, float fraction);

// Turns by at most `max_angle`, and returns `to` itself once that is within reach.
KP_API kp_quat kp_quat_rotate_towards(kp_quat from, kp_quat to, float max_angle);

#endif
