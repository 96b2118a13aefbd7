#include "collision/layer.h"

kp_status kp_collision_create(kp_world *world, kp_error *error) {
  (void)error;
  world->collision = 0;
  return KP_OK;
}

void kp_collision_destroy(kp_world *world) { (void)world; }

uint64_t kp_collision_hash(const kp_world *world, uint64_t hash) {
  (void)world;
  return hash;
}

void kp_collision_update_triggers(kp_world *world) { (void)world; }
