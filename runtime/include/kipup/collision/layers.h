// Named layers, and which of them collide. Each body is in one layer.
#ifndef KIPUP_COLLISION_LAYERS_H
#define KIPUP_COLLISION_LAYERS_H

#include <stdbool.h>
#include <stdint.h>

#include "kipup/base/export.h"
#include "kipup/base/handles.h"
#include "kipup/base/status.h"

#define KP_MAX_LAYERS 32
#define KP_MAX_LAYER_NAME 63 // Bytes.

// Every world starts with "default", "character" and "ragdoll". All layers collide with each
// other, except "character" with "ragdoll".
enum { KP_LAYER_DEFAULT, KP_LAYER_CHARACTER, KP_LAYER_RAGDOLL };

// Gives the layer of that name, and makes it if it is new.
KP_API kp_status kp_world_add_layer(kp_world *world, const char *name, int *layer, kp_error *error);

// -1 if there is none of that name.
KP_API int kp_world_find_layer(const kp_world *world, const char *name);

// NULL if there is no such layer. Layers count from 0 with no gaps.
KP_API const char *kp_world_layer_name(const kp_world *world, int layer);

// Rules contacts, character moves and trigger events, both ways. Queries go by their filter alone.
KP_API kp_status kp_world_set_layers_collide(kp_world *world, int first, int second, bool collide,
                                             kp_error *error);

// Bit n is set if `layer` collides with layer n. Fit for a filter. 0 if there is no such layer.
KP_API uint32_t kp_world_colliding_layers(const kp_world *world, int layer);

#endif
