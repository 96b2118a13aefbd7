// Forces, impulses and explosions. Each wakes what it acts on. Pushing a body that is not dynamic,
// or is disabled, does nothing.
#ifndef KIPUP_DYNAMICS_FORCES_H
#define KIPUP_DYNAMICS_FORCES_H

#include <stdbool.h>
#include <stdint.h>

#include "kipup/base/handles.h"
#include "kipup/base/math.h"
#include "kipup/base/status.h"

// No dynamic body moves faster, in m/s, or turns faster, in rad/s.
#define KP_MAX_SPEED 500.0F
#define KP_MAX_SPIN 100.0F

// These act through the coming tick. `at` is a point in the world, or NULL for the centre of mass.
KP_API kp_status kp_body_apply_force(kp_world *world, kp_body body, kp_vec3 force,
                                     const kp_vec3 *at, kp_error *error);
KP_API kp_status kp_body_apply_torque(kp_world *world, kp_body body, kp_vec3 torque,
                                      kp_error *error);

// These change the velocity at once.
KP_API kp_status kp_body_apply_impulse(kp_world *world, kp_body body, kp_vec3 impulse,
                                       const kp_vec3 *at, kp_error *error);
KP_API kp_status kp_body_apply_angular_impulse(kp_world *world, kp_body body, kp_vec3 impulse,
                                               kp_error *error);

// Wakes the body, and all that sleeps with it.
KP_API kp_status kp_body_wake(kp_world *world, kp_body body, kp_error *error);

typedef struct kp_explosion {
  kp_vec3 position;
  float radius;       // The push fades in a straight line, to nothing at this distance.
  float speed;        // What a body at the centre gains, in m/s, whatever its mass.
  float lift;         // Tilts each push upward: 0 is straight outward, 1 adds as much up as out.
  uint32_t layers;    // Bit n lets it act on layer n; 0 stands for all.
  bool through_walls; // Otherwise static bodies give shelter.
} kp_explosion;

// A radius of 5, a speed of 10, a lift of 0.5, every layer, and walls that shelter.
KP_API kp_explosion kp_explosion_defaults(void);

// Throws dynamic bodies outward at once. Each kinematic body in reach, such as the capsule of a
// standing character, gets a kp_blast_event from the coming step.
KP_API kp_status kp_world_explode(kp_world *world, const kp_explosion *explosion, kp_error *error);

#endif
