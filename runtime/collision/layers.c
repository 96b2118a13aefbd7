#include <string.h>

#include "base/error.h"
#include "collision/bodies.h"

int kp_world_find_layer(const kp_world *world, const char *name) {
  for (int layer = 0; name && layer < world->collision->layer_count; layer++) {
    if (strcmp(world->collision->layer_names[layer], name) == 0) return layer;
  }
  return -1;
}

kp_status kp_world_add_layer(kp_world *world, const char *name, int *layer, kp_error *error) {
  kp_collision *collision = world->collision;
  size_t length = name ? strlen(name) : 0;
  if (length == 0 || length > KP_MAX_LAYER_NAME) {
    return kp_misuse(error, "a layer's name must be from 1 to %d bytes long, got %zu",
                     KP_MAX_LAYER_NAME, length);
  }
  int found = kp_world_find_layer(world, name);
  if (found < 0) {
    if (collision->layer_count == KP_MAX_LAYERS) {
      return kp_misuse(error, "no room for the layer '%s': a world holds at most %d", name,
                       KP_MAX_LAYERS);
    }
    found = collision->layer_count++;
    memcpy(collision->layer_names[found], name, length + 1);
  }
  if (layer) *layer = found;
  return KP_OK;
}

kp_status kp_check_layer(const kp_world *world, int layer, kp_error *error) {
  if (layer >= 0 && layer < world->collision->layer_count) return KP_OK;
  return kp_misuse(error, "the world has no layer %d", layer);
}

const char *kp_world_layer_name(const kp_world *world, int layer) {
  return kp_check_layer(world, layer, NULL) == KP_OK ? world->collision->layer_names[layer] : NULL;
}

kp_status kp_world_set_layers_collide(kp_world *world, int first, int second, bool collide,
                                      kp_error *error) {
  KP_TRY(kp_check_layer(world, first, error));
  KP_TRY(kp_check_layer(world, second, error));
  if (kp_layers_collide(world, first, second) == collide) return KP_OK;
  kp_collision *collision = world->collision;
  collision->collides[first] ^= 1U << second;
  if (first != second) collision->collides[second] ^= 1U << first;
  collision->static_version++;
  for (int slot = 0; slot < kp_array_count(collision->bodies); slot++) {
    const kp_body_record *body = kp_body_at(world, slot);
    if (body->shape && (body->layer == first || body->layer == second))
      kp_body_reconsider(world, slot);
  }
  return KP_OK;
}

uint32_t kp_world_colliding_layers(const kp_world *world, int layer) {
  return kp_check_layer(world, layer, NULL) == KP_OK ? world->collision->collides[layer] : 0;
}
