// Level motion: along the ground, up and down steps, and along walls.
#ifndef KP_CHARACTER_WALK_H
#define KP_CHARACTER_WALK_H

#include "character/mover.h"

// The ground is looked for again after at most this much of a walk.
static inline float kp_mover_stride_length(const kp_mover *mover) { return mover->radius / 2; }

// Walks by a level `wish`, from `ground` to the next ground. Slopes leave its level speed as it is.
// False if it ends in the air.
bool kp_mover_walk(kp_mover *mover, kp_vec3 wish, kp_touch *ground);

// The same wish in the air. It slides along what is too steep to stand on, and never up it.
void kp_mover_steer(kp_mover *mover, kp_vec3 wish);

#endif
