#include "ragdoll/switching.h"

#include "base/error.h"
#include "dynamics/dynamics.h"
#include "kipup/dynamics/forces.h"
#include "ragdoll/get_up/rise.h"
#include "ragdoll/posing.h"

// A push may add this much spin, in rad/s. A body has little inertia about its long axis, so a
// blow to the shoulder would otherwise whirl it round.
#define MAX_PUSH_SPIN 6.0F

// A body that goes limp in perfect balance would fold straight down and might stay kneeling.
#define TOPPLE_SPIN 0.9F

static void set_role(kp_world *world, const kp_ragdoll_record *ragdoll, int part) {
  bool driven = kp_ragdoll_is_driven(ragdoll);
  kp_motion motion = kp_set_has(ragdoll->simulated, part) && !driven ? KP_DYNAMIC : KP_KINEMATIC;
  uint8_t meets = ragdoll->settings.level_only ? KP_STATIC_BODIES : UINT8_MAX;
  if (kp_set_has(ragdoll->sockets, part)) meets = 0;
  kp_body_record *body = kp_part_body(world, ragdoll, part);
  if (body->motion == motion && body->meets == meets) return;
  // Bones share one tree whatever their motion, and kp_body_replace would allocate.
  kp_body_reconsider(world, kp_part_slot(ragdoll, part));
  body->motion = (uint8_t)motion;
  body->meets = meets;
}

static void put_part(kp_world *world, int slot, const kp_part_state *state) {
  kp_body_teleport(world, slot, state->transform);
  kp_body_launch(world, slot, state->velocity, state->angular_velocity);
}

void kp_ragdoll_simulate(kp_world *world, kp_ragdoll_record *ragdoll, kp_part_set simulated,
                         const kp_part_state *states) {
  kp_part_set sockets = 0;
  for (int i = 1; i < ragdoll->part_count; i++) {
    if (kp_set_has(simulated, i)) sockets |= (kp_part_set)1 << ragdoll->rig->links[i].parent;
  }
  sockets &= ~simulated;
  kp_part_set changed = (simulated ^ ragdoll->simulated) | (sockets ^ ragdoll->sockets);
  ragdoll->simulated = simulated;
  ragdoll->sockets = sockets;
  ragdoll->returning &= ~simulated;
  for (int i = 0; i < ragdoll->part_count; i++) {
    bool enabled = kp_set_has(simulated | sockets, i);
    if (enabled) set_role(world, ragdoll, i);
    if (!kp_set_has(changed, i)) continue;
    if (enabled) put_part(world, kp_part_slot(ragdoll, i), &states[i]);
    kp_body_switch(world, kp_part_slot(ragdoll, i), enabled);
  }
  kp_ragdoll_activate(world, ragdoll);
}

void kp_ragdoll_wake(kp_world *world, const kp_ragdoll_record *ragdoll) {
  if (!ragdoll->simulated) return;
  kp_dynamics_wake(world, kp_part_slot(ragdoll, __builtin_ctzll(ragdoll->simulated)));
}

bool kp_ragdoll_is_asleep(const kp_world *world, const kp_ragdoll_record *ragdoll) {
  if (!kp_ragdoll_is_limp(ragdoll)) return false;
  return ragdoll->settings.driven ? ragdoll->resting
                                  : kp_cluster_is_asleep(world, ragdoll->cluster);
}

void kp_ragdoll_follow(kp_world *world, const kp_ragdoll_record *ragdoll) {
  const kp_body_record *pelvis = kp_part_body(world, ragdoll, 0);
  kp_vec3 position = pelvis->transform.position;
  for (int i = 0; i < ragdoll->part_count; i++) {
    kp_transform at = kp_part_body(world, ragdoll, i)->transform;
    position.y = kp_min(position.y, kp_part_bottom(ragdoll->rig, ragdoll->scale, i, at));
  }
  kp_vec3 forward = kp_character_of(world, ragdoll)->state.forward;
  kp_characters_place(world, ragdoll->character, position, forward, pelvis->velocity);
}

void kp_ragdoll_update_idle_bodies(kp_world *world, const kp_ragdoll_record *ragdoll) {
  if (kp_ragdoll_is_limp(ragdoll)) return;
  kp_part_state states[KP_MAX_PARTS];
  kp_ragdoll_part_states(world, ragdoll, states);
  for (int i = 0; i < ragdoll->part_count; i++) {
    kp_body_record *body = kp_part_body(world, ragdoll, i);
    if (body->enabled) continue;
    body->transform = states[i].transform;
    body->velocity = states[i].velocity;
    body->angular_velocity = states[i].angular_velocity;
  }
}

// The simulated parts as one rigid body.
typedef struct bulk {
  float mass;
  kp_vec3 center;
  kp_vec3 inertia[3]; // The columns of the tensor.
} bulk;

static bulk bulk_of(const kp_world *world, const kp_ragdoll_record *ragdoll) {
  static const kp_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  bulk whole = {0};
  for (kp_part_set left = ragdoll->simulated; left; left &= left - 1) {
    const kp_body_record *body = kp_part_body(world, ragdoll, __builtin_ctzll(left));
    whole.mass += body->mass;
    whole.center = kp_lerp(whole.center, body->transform.position, body->mass / whole.mass);
  }
  for (kp_part_set left = ragdoll->simulated; left; left &= left - 1) {
    const kp_body_record *body = kp_part_body(world, ragdoll, __builtin_ctzll(left));
    kp_quat turn = body->transform.rotation;
    kp_vec3 lever = kp_subtract(body->transform.position, whole.center);
    for (int i = 0; i < 3; i++) {
      kp_vec3 own =
          kp_rotate(turn, kp_multiply(body->shape->mass.inertia, kp_unrotate(turn, axes[i])));
      kp_vec3 orbit = kp_cross(lever, kp_cross(axes[i], lever));
      whole.inertia[i] = kp_add_scaled(whole.inertia[i], kp_add(own, orbit), body->mass);
    }
  }
  return whole;
}

// Cramer's rule.
static kp_vec3 spin_from(const bulk *whole, kp_vec3 angular_impulse) {
  kp_vec3 columns[3];
  for (int i = 0; i < 3; i++) columns[i] = kp_scale(whole->inertia[i], 1 / whole->mass);
  float determinant = kp_dot(columns[0], kp_cross(columns[1], columns[2])) * whole->mass;
  kp_vec3 spin = {kp_dot(angular_impulse, kp_cross(columns[1], columns[2])),
                  kp_dot(angular_impulse, kp_cross(columns[2], columns[0])),
                  kp_dot(angular_impulse, kp_cross(columns[0], columns[1]))};
  float size = kp_length(spin);
  if (!(size > 0 && size < FLT_MAX && determinant > 0)) return KP_ZERO;
  return kp_scale(spin, kp_min(size / determinant, MAX_PUSH_SPIN) / size);
}

static void add_rigid_motion(kp_world *world, const kp_ragdoll_record *ragdoll, kp_vec3 center,
                             kp_vec3 velocity, kp_vec3 spin) {
  for (kp_part_set left = ragdoll->simulated; left; left &= left - 1) {
    int slot = kp_part_slot(ragdoll, __builtin_ctzll(left));
    const kp_body_record *body = kp_body_at(world, slot);
    kp_vec3 gained =
        kp_add(velocity, kp_cross(spin, kp_subtract(body->transform.position, center)));
    kp_body_launch(world, slot, kp_add(body->velocity, gained),
                   kp_add(body->angular_velocity, spin));
  }
  kp_ragdoll_wake(world, ragdoll);
}

kp_status kp_ragdoll_push(kp_world *world, kp_character character, kp_vec3 impulse,
                          const kp_vec3 *at, kp_error *error) {
  kp_ragdoll_record *ragdoll = NULL;
  KP_TRY(kp_check_vector("impulse", impulse, error));
  if (at) KP_TRY(kp_check_vector("at", *at, error));
  KP_TRY(kp_ragdolls_resolve(world, character, &ragdoll, error));
  if (!ragdoll->simulated) return KP_OK;
  bulk whole = bulk_of(world, ragdoll);
  kp_vec3 spin =
      at ? spin_from(&whole, kp_cross(kp_subtract(*at, whole.center), impulse)) : KP_ZERO;
  float factor = 1 / kp_max(whole.mass, kp_length(impulse) / KP_MAX_SPEED);
  if (kp_ragdoll_is_driven(ragdoll)) {
    ragdoll->owed_velocity = kp_add_scaled(ragdoll->owed_velocity, impulse, factor);
    ragdoll->owed_spin = kp_add(ragdoll->owed_spin, spin);
  } else {
    add_rigid_motion(world, ragdoll, whole.center, kp_scale(impulse, factor), spin);
  }
  return KP_OK;
}

kp_status kp_ragdoll_take_push(kp_world *world, kp_character character, kp_vec3 *velocity,
                               kp_vec3 *spin, kp_error *error) {
  kp_ragdoll_record *ragdoll = NULL;
  KP_TRY(kp_ragdolls_resolve(world, character, &ragdoll, error));
  *velocity = ragdoll->owed_velocity;
  *spin = ragdoll->owed_spin;
  ragdoll->owed_velocity = ragdoll->owed_spin = KP_ZERO;
  return KP_OK;
}

kp_status kp_ragdoll_set_resting(kp_world *world, kp_character character, bool resting,
                                 kp_error *error) {
  kp_ragdoll_record *ragdoll = NULL;
  KP_TRY(kp_ragdolls_resolve(world, character, &ragdoll, error));
  bool stops = resting && !ragdoll->resting && kp_ragdoll_is_driven(ragdoll);
  for (int i = 0; stops && i < ragdoll->part_count; i++) {
    kp_body_launch(world, kp_part_slot(ragdoll, i), KP_ZERO, KP_ZERO);
  }
  ragdoll->resting = resting;
  kp_ragdoll_activate(world, ragdoll);
  return KP_OK;
}

// Each falls its own way, without drawing on the numbers that the game's scripts see.
static void topple(kp_world *world, const kp_ragdoll_record *ragdoll) {
  kp_random random = {world->seed ^ world->tick << 24 ^ (uint64_t)ragdoll->character};
  kp_quat way = kp_quat_axis_angle(KP_UP, kp_random_between(&random, -KP_PI, KP_PI));
  kp_vec3 spin = kp_scale(kp_rotate(way, KP_RIGHT), TOPPLE_SPIN);
  add_rigid_motion(world, ragdoll, bulk_of(world, ragdoll).center, KP_ZERO, spin);
}

kp_status kp_character_go_limp(kp_world *world, kp_character character, kp_error *error) {
  kp_ragdoll_record *ragdoll = NULL;
  KP_TRY(kp_ragdolls_resolve(world, character, &ragdoll, error));
  if (kp_ragdoll_is_limp(ragdoll)) return KP_OK;
  kp_part_state states[KP_MAX_PARTS];
  kp_transform local[KP_MAX_BONES];
  kp_ragdoll_part_states(world, ragdoll, states);
  kp_ragdoll_local_pose(world, ragdoll, 0, local);
  for (int i = 0; i < ragdoll->rig->definition.skeleton->bone_count; i++)
    ragdoll->held[i] = local[i];
  ragdoll->limp_tick = world->tick;
  ragdoll->resting = false;
  ragdoll->owed_velocity = ragdoll->owed_spin = KP_ZERO;
  kp_ragdoll_end_flinch(world, ragdoll, ragdoll->flinching);
  kp_rise_end(&ragdoll->rise);
  if (!ragdoll->powered) kp_mixer_stop(&ragdoll->mixer, KP_EVERY_LAYER, 0);
  kp_characters_set_mode(world, ragdoll->character, KP_CHARACTER_RAGDOLL);
  kp_ragdoll_simulate(world, ragdoll, ragdoll->rig->links[0].branch, states);
  if (!ragdoll->settings.driven) topple(world, ragdoll);
  return KP_OK;
}

kp_status kp_ragdoll_configure(kp_world *world, kp_character character,
                               const kp_ragdoll_settings *settings, kp_error *error) {
  kp_ragdoll_record *ragdoll = NULL;
  KP_TRY(kp_ragdolls_resolve(world, character, &ragdoll, error));
  ragdoll->settings = *settings;
  kp_cluster_set_self_collision(world, ragdoll->cluster, settings->self_collision);
  kp_ragdoll_simulate(world, ragdoll, ragdoll->simulated, NULL);
  kp_ragdoll_wake(world, ragdoll);
  return KP_OK;
}

static kp_status check_state(const kp_part_state *state, kp_error *error) {
  KP_TRY(kp_check_placement(state->transform, error));
  KP_TRY(kp_check_vector("velocity", state->velocity, error));
  return kp_check_vector("angular_velocity", state->angular_velocity, error);
}

kp_status kp_ragdoll_write_parts(kp_world *world, kp_character character,
                                 const kp_part_state *parts, kp_error *error) {
  kp_ragdoll_record *ragdoll = NULL;
  KP_TRY(kp_ragdolls_resolve(world, character, &ragdoll, error));
  for (int i = 0; i < ragdoll->part_count; i++) {
    KP_TRY(kp_blame(check_state(&parts[i], error), "bone", ragdoll->rig->parts[i].name, error));
  }
  if (!kp_ragdoll_is_limp(ragdoll)) return kp_fail(error, "not_limp", "the character is not limp");
  for (int i = 0; i < ragdoll->part_count; i++)
    put_part(world, kp_part_slot(ragdoll, i), &parts[i]);
  ragdoll->resting = false;
  kp_ragdoll_follow(world, ragdoll);
  kp_ragdoll_activate(world, ragdoll);
  return KP_OK;
}
