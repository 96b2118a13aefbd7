#include "character/layer.h"

kp_status kp_characters_create(kp_world *world, kp_error *error) {
  (void)error;
  world->characters = 0;
  return KP_OK;
}

void kp_characters_destroy(kp_world *world) { (void)world; }

uint64_t kp_characters_hash(const kp_world *world, uint64_t hash) {
  (void)world;
  return hash;
}

void kp_characters_move(kp_world *world) { (void)world; }
