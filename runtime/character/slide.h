// Moving along obstacles in three dimensions, and out of them.
#ifndef KP_CHARACTER_SLIDE_H
#define KP_CHARACTER_SLIDE_H

#include "character/mover.h"

#define KP_MAX_WALLS 8

// The unit normals of the surfaces that a move has met.
typedef struct kp_walls {
  kp_vec3 normals[KP_MAX_WALLS];
  int count;
} kp_walls;

// False if there is no room for another.
bool kp_walls_add(kp_walls *walls, kp_vec3 normal);

// The motion nearest to `wish` that goes into no wall. Always clipping the first wish, and never
// the last result, is what keeps a body still in a corner.
kp_vec3 kp_walls_clip(const kp_walls *walls, kp_vec3 wish);

// Moves as far along `motion` as the obstacles allow, and gives the walls that it met. If it
// `lands`, it stops at the first walkable one.
kp_walls kp_mover_slide(kp_mover *mover, kp_vec3 motion, bool lands);

// Moves out of whatever the capsule overlaps, and never through anything else.
void kp_mover_recover(kp_mover *mover);

#endif
