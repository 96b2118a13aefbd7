// What holds a body up: walkable ground, the edge of a step, or two steep sides of a groove.
#ifndef KP_CHARACTER_FOOTING_H
#define KP_CHARACTER_FOOTING_H

#include "character/mover.h"

// So that a ledge of exactly the profile's step is a step.
#define KP_STEP_ALLOWANCE 1e-3F

// For a body that is not climbing from anywhere.
#define KP_NO_FLOOR (-FLT_MAX)

// Whether a touch too steep to stand on is on something that rises no more than the profile's step
// above the ground before it, or above `floor`. If so, `limit` gets the height that it stays under.
bool kp_mover_is_step(kp_mover *mover, const kp_touch *touch, float floor, float *limit);

typedef struct kp_descent {
  float reach; // How far down.
  float drift; // How far sideways it may slip off steep things on the way.
  float floor; // Where it is climbing from.
} kp_descent;

// Lowers the mover on to something that holds it, or else leaves it where it is.
bool kp_mover_settle(kp_mover *mover, kp_descent descent, kp_touch *ground);

#endif
