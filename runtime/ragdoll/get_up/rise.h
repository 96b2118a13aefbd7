// The course of a get-up. Its time is in seconds from kp_character_stand_up.
#ifndef KP_RAGDOLL_GET_UP_RISE_H
#define KP_RAGDOLL_GET_UP_RISE_H

#include "ragdoll/ragdolls.h"

static inline float kp_rise_time(const kp_world *world, const kp_rise *rise) {
  return (float)rise->ticks * world->tick_seconds;
}

// From 0 to 1.
float kp_rise_blend(const kp_rise *rise, float time);

// Of the motion, and of all that keeps it out of walls. It falls from 1 to 0 at the end.
float kp_rise_weight(const kp_rise *rise, float time);

// Lays the motion over a local pose.
void kp_rise_apply(const kp_rise *rise, float time, kp_transform *local);

// Where the motion is played, within the character: at first on the slope where the body lies, and
// at last upright where the capsule stands.
kp_transform kp_rise_frame(const kp_rise *rise, float time);

// Lifts the parts' bones out of the ground, and swerves them from walls. `frame` is the motion's.
void kp_rise_turn_limbs(const kp_world *world, const kp_ragdoll_record *ragdoll, kp_transform frame,
                        float ahead, kp_transform *forced);

// One tick. The last one leaves the character standing.
void kp_rise_advance(kp_world *world, kp_ragdoll_record *ragdoll);

// Lets go of the motion.
void kp_rise_end(kp_rise *rise);

#endif
