// Rigid capsules with stiff joints would rock on the floor for minutes, as flesh does not. So a
// cluster that has been slow for a while is damped more and more, until it sleeps. The motion of
// its centre of mass is left alone: it still slides down a slope, and rides a platform.
#include "dynamics/solver/solver.h"

#define SLOW_SPEED 0.6F
#define GRACE_SECONDS 0.33F
#define DAMPING_GROWTH 18.0F // Per second, each second.
#define MOST_DAMPING 20.0F

static bool lies_limp(const kp_world *world, const kp_cluster *cluster) {
  for (int i = 0; i < kp_array_count(cluster->joints); i++) {
    if (kp_joint_at(world, cluster->joints[i])->powered) return false;
  }
  return !cluster->kinematic && kp_array_count(cluster->contacts) > 0;
}

void kp_count_slow_ticks(const kp_world *world, kp_cluster *cluster) {
  bool slow = world->sleep && cluster->member_count > 1 && cluster->speed < SLOW_SPEED &&
              lies_limp(world, cluster);
  cluster->slow_ticks = slow ? cluster->slow_ticks + (cluster->slow_ticks < 10 * world->hz) : 0;
}

static kp_vec3 mean_velocity(const kp_world *world, const kp_cluster *cluster) {
  kp_vec3 momentum = KP_ZERO;
  float mass = 0;
  for (uint64_t left = cluster->simulated; left;) {
    const kp_body_record *body = kp_body_at(world, cluster->members[kp_take_bit(&left)].slot);
    momentum = kp_add_scaled(momentum, body->velocity, body->mass);
    mass += body->mass;
  }
  return kp_scale(momentum, 1 / mass);
}

void kp_help_to_settle(kp_solver *solver, kp_cluster *cluster) {
  const kp_world *world = solver->world;
  float seconds = (float)cluster->slow_ticks * world->tick_seconds - GRACE_SECONDS;
  if (seconds <= 0) return;
  float factor = 1 / (1 + kp_min(seconds * DAMPING_GROWTH, MOST_DAMPING) * solver->substep_seconds);
  kp_vec3 kept = kp_scale(mean_velocity(world, cluster), 1 - factor);
  for (uint64_t left = cluster->simulated; left;) {
    int slot = cluster->members[kp_take_bit(&left)].slot;
    kp_solver_body *body = &solver->bodies[kp_member_at(world, slot)->solver_index];
    body->damping.linear.vector = kp_scale(body->damping.linear.vector, factor);
    body->damping.angular.vector = kp_scale(body->damping.angular.vector, factor);
    body->gain.linear.vector = kp_add(body->gain.linear.vector, kept);
  }
}
