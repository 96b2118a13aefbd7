// Where in its motion a get-up starts, and which way it faces.
#ifndef KP_RAGDOLL_GET_UP_START_H
#define KP_RAGDOLL_GET_UP_START_H

#include "kipup/ragdoll/get_up.h"
#include "ragdoll/ragdolls.h"

typedef struct kp_start {
  float time;
  kp_quat heading;
  float error; // The mean squared distance from the limp parts.
} kp_start;

// The start that is most like the limp pose, unless that would put a limb through a wall.
kp_start kp_choose_start(kp_world *world, const kp_ragdoll_record *ragdoll,
                         const kp_stand_up *plan);

#endif
