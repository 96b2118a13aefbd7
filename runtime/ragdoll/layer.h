// What the world calls in this layer.
#ifndef KP_RAGDOLL_LAYER_H
#define KP_RAGDOLL_LAYER_H

#include "base/context.h"
#include "kipup/base/status.h"

kp_status kp_ragdolls_create(kp_world *world, kp_error *error);
void kp_ragdolls_destroy(kp_world *world); // Also after a failed or missing create.
uint64_t kp_ragdolls_hash(const kp_world *world, uint64_t hash);
void kp_ragdolls_steer(kp_world *world); // Root motion, before the characters move.
void kp_ragdolls_drive(kp_world *world);
void kp_ragdolls_follow(kp_world *world);

#endif
