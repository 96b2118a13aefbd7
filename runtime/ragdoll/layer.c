#include "ragdoll/layer.h"

kp_status kp_ragdolls_create(kp_world *world, kp_error *error) {
  (void)error;
  world->ragdolls = 0;
  return KP_OK;
}

void kp_ragdolls_destroy(kp_world *world) { (void)world; }

uint64_t kp_ragdolls_hash(const kp_world *world, uint64_t hash) {
  (void)world;
  return hash;
}

void kp_ragdolls_drive(kp_world *world) { (void)world; }

void kp_ragdolls_follow(kp_world *world) { (void)world; }
