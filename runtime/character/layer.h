// What the world calls in this layer.
#ifndef KP_CHARACTER_LAYER_H
#define KP_CHARACTER_LAYER_H

#include "base/context.h"
#include "kipup/base/status.h"

kp_status kp_characters_create(kp_world *world, kp_error *error);
void kp_characters_destroy(kp_world *world); // Also after a failed or missing create.
uint64_t kp_characters_hash(const kp_world *world, uint64_t hash);
void kp_characters_move(kp_world *world);
void kp_characters_ride(kp_world *world); // Once physics has moved the platforms.

#endif
