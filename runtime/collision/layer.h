// What the world calls in this layer.
#ifndef KP_COLLISION_LAYER_H
#define KP_COLLISION_LAYER_H

#include "base/context.h"
#include "kipup/base/status.h"

kp_status kp_collision_create(kp_world *world, kp_error *error);
void kp_collision_destroy(kp_world *world); // Also after a failed or missing create.
uint64_t kp_collision_hash(const kp_world *world, uint64_t hash);
void kp_collision_update_triggers(kp_world *world);

#endif
