// Asks whether a body could go straight from one place to another, by running the real mover.
#ifndef KIPUP_CHARACTER_TRIAL_H
#define KIPUP_CHARACTER_TRIAL_H

#include "kipup/character/character.h"

// The most radii that one trial covers.
#define KP_MAX_TRIAL_RADII 100000

typedef struct kp_trial {
  kp_profile profile;
  kp_vec3 from, to; // Positions of the feet.
  bool flying;
  bool characters;     // Whether characters are in the way, as other bodies always are.
  kp_character ignore; // One that never is, or none.
} kp_trial;

typedef enum kp_trial_outcome {
  KP_TRIAL_ARRIVED,
  KP_TRIAL_BLOCKED,     // A wall, a ledge that is too high or a slope that is too steep.
  KP_TRIAL_NO_GROUND,   // It would fall.
  KP_TRIAL_OTHER_FLOOR, // It ends above or below the goal.
} kp_trial_outcome;

typedef struct kp_trial_result {
  kp_trial_outcome outcome;
  kp_vec3 position; // How far it got.
  kp_body obstacle; // What blocked it, or none.
  kp_vec3 normal;   // Of the obstacle's surface.
} kp_trial_result;

// Changes nothing in the world. The body may brush past things, but it counts as blocked once they
// turn it a quarter of its radius off the line.
KP_API kp_status kp_world_try_move(kp_world *world, const kp_trial *trial, kp_trial_result *result,
                                   kp_error *error);

#endif
