// What the world calls in this layer.
#ifndef KP_DYNAMICS_LAYER_H
#define KP_DYNAMICS_LAYER_H

#include "base/context.h"
#include "kipup/base/status.h"

kp_status kp_dynamics_create(kp_world *world, kp_error *error);
void kp_dynamics_destroy(kp_world *world); // Also after a failed or missing create.
uint64_t kp_dynamics_hash(const kp_world *world, uint64_t hash);
void kp_dynamics_step(kp_world *world);

#endif
