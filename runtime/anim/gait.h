// Idling, walking and running, blended by speed and kept in step with the ground.
#ifndef KP_ANIM_GAIT_H
#define KP_ANIM_GAIT_H

#include "anim/clip.h"

// One loop of a walk or a run.
typedef struct kp_cycle {
  const kp_clip *clip; // May be NULL.
  float stride;        // Metres a loop.
  float speed;         // That it suits.
  kp_vec3 drift;       // How far the clip itself moves in a loop, which is taken out.
} kp_cycle;

typedef struct kp_gaits {
  const kp_skeleton *skeleton;
  const kp_clip *idle;   // NULL is the rest pose.
  kp_cycle walk, run;    // With a walk there is always a run, if only the same clip.
  const kp_clip *crouch; // With NULL it does not bend.
  kp_cycle crouch_walk;
} kp_gaits;

typedef struct kp_gait {
  float speed; // Smoothed, and negative when going backwards.
  float phase; // Through the cycle, from 0 to 1.
  float idle_time;
  float crouch; // Smoothed, from 0 to 1.
} kp_gait;

kp_gait kp_gait_advanced(const kp_gaits *gaits, kp_gait gait, float speed, float crouch,
                         float seconds);

// Writes the local pose.
void kp_gait_sample(const kp_gaits *gaits, kp_gait gait, kp_transform *pose);

#endif
