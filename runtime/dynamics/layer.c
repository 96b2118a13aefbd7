#include "dynamics/layer.h"

kp_status kp_dynamics_create(kp_world *world, kp_error *error) {
  (void)error;
  world->dynamics = 0;
  return KP_OK;
}

void kp_dynamics_destroy(kp_world *world) { (void)world; }

uint64_t kp_dynamics_hash(const kp_world *world, uint64_t hash) {
  (void)world;
  return hash;
}

void kp_dynamics_step(kp_world *world) { (void)world; }
