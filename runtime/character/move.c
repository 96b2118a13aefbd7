#include "character/move.h"

#include "character/footing.h"
#include "character/props.h"
#include "character/rest.h"
#include "character/slide.h"
#include "character/walk.h"

static kp_vec3 limited(kp_vec3 vector, float most) {
  return kp_highest(kp_lowest(vector, (kp_vec3){most, most, most}), (kp_vec3){-most, -most, -most});
}

static void store_position(kp_mover *mover, kp_character_state *state) {
  kp_mover_recenter(mover);
  state->position = limited(mover->origin, KP_MAX_MAGNITUDE);
  state->remainder = mover->feet;
}

// `ground` is NULL in the air.
static void store_ground(const kp_world *world, const kp_touch *ground, kp_character_state *state) {
  // On the same prop, the pose is still the one that it last followed.
  bool stays = ground && state->ground.id == kp_body_handle(world, ground->slot).id &&
               kp_body_at(world, ground->slot)->motion == KP_DYNAMIC && state->grounded;
  state->grounded = ground != NULL;
  state->ground = ground ? kp_body_handle(world, ground->slot) : (kp_body){0};
  state->ground_normal = ground ? ground->normal : KP_UP;
  if (!ground) state->ground_pose = (kp_transform){KP_ZERO, KP_IDENTITY};
  if (ground && !stays) state->ground_pose = kp_body_at(world, ground->slot)->transform;
  if (ground) state->momentum = KP_ZERO;
  if (!ground) state->ground_velocity = KP_ZERO;
}

// The slot of the ground, if that is there and can move; or else -1.
static int platform_of(const kp_world *world, const kp_character_state *state) {
  int slot = kp_id_index(state->ground.id);
  if (!state->grounded || !kp_body_is_alive(world, state->ground)) return -1;
  const kp_body_record *body = kp_body_at(world, slot);
  return body->enabled && body->motion != KP_STATIC ? slot : -1;
}

static bool same_rotation(kp_quat a, kp_quat b) {
  return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

// A prop that is settling trembles. Following that would move the capsule, which keeps it awake.
static bool only_trembles(const kp_body_record *body, kp_transform old) {
  const float least = 1e-3F;
  kp_quat turn = kp_quat_multiply(body->transform.rotation, kp_quat_inverse(old.rotation));
  return body->motion == KP_DYNAMIC &&
         kp_distance(body->transform.position, old.position) < least &&
         kp_length((kp_vec3){turn.x, turn.y, turn.z}) < least / 2;
}

// Follows the platform from where it last was, and gives how far that took the character. Other
// riders are no obstacle, since some have yet to be carried.
static kp_vec3 carry(kp_world *world, int index, int platform) {
  kp_character_state *state = &kp_characters_at(world, index)->state;
  kp_transform old = state->ground_pose;
  kp_transform now = kp_body_at(world, platform)->transform;
  if (only_trembles(kp_body_at(world, platform), old)) return KP_ZERO;
  kp_vec3 motion = kp_subtract(now.position, old.position);
  if (!same_rotation(old.rotation, now.rotation)) {
    kp_quat turn =
        kp_quat_normalized(kp_quat_multiply(now.rotation, kp_quat_inverse(old.rotation)));
    kp_vec3 arm = kp_add(kp_subtract(state->position, old.position), state->remainder);
    motion = kp_add(motion, kp_subtract(kp_rotate(turn, arm), arm));
    state->forward = kp_unit_or(kp_level(kp_rotate(turn, state->forward)), state->forward);
  }
  state->ground_pose = now;
  if (kp_length_squared(motion) == 0) return KP_ZERO;

  kp_mover mover;
  kp_characters_mover(world, index, state->height, &mover);
  mover.filter.kinds = KP_STATIC_BODIES | KP_KINEMATIC_BODIES;
  mover.unseen = platform;
  kp_mover_slide(&mover, motion, false);
  motion = kp_subtract(mover.feet, state->remainder);
  store_position(&mover, state);
  return motion;
}

void kp_carry_character(kp_world *world, int index) {
  int platform = platform_of(world, &kp_characters_at(world, index)->state);
  if (platform < 0) return;
  carry(world, index, platform);
  kp_characters_update_capsule(world, index, false);
}

// A platform moves by its velocity during physics, and by a script's hand between steps.
static void catch_up_with_platform(kp_world *world, int index) {
  kp_character_state *state = &kp_characters_at(world, index)->state;
  int platform = platform_of(world, state);
  if (platform < 0) {
    if (kp_body_is_alive(world, state->ground)) state->ground_velocity = KP_ZERO;
    return;
  }
  kp_vec3 by_hand = kp_scale(carry(world, index, platform), (float)world->hz);
  kp_vec3 own = kp_point_velocity(kp_body_at(world, platform), state->position);
  state->ground_velocity = limited(kp_add(by_hand, own), KP_MAX_CHARACTER_SPEED);
}

int kp_headroom_obstacle(kp_world *world, int index, float height) {
  float present = kp_characters_at(world, index)->state.height;
  if (height <= present) return -1;
  kp_mover mover;
  kp_characters_mover(world, index, present, &mover);
  kp_touch ceiling;
  return kp_mover_sweep(&mover, (kp_vec3){0, height - present, 0}, &ceiling) ? ceiling.slot : -1;
}

static void change_height(kp_world *world, int index, float wanted) {
  kp_character_record *record = kp_characters_at(world, index);
  float height = kp_characters_allowed_height(record, wanted);
  if (wanted > 0 && kp_headroom_obstacle(world, index, height) < 0) record->state.height = height;
}

static kp_descent short_descent(const kp_mover *mover) {
  float reach = mover->skin + mover->radius / 32;
  return (kp_descent){.reach = reach, .drift = reach, .floor = KP_NO_FLOOR};
}

// Flies the exact parabola, so a jump is as high at any tick rate.
static bool fall(kp_mover *mover, kp_character_state *state, kp_touch *ground, float *speed) {
  float seconds = mover->world->tick_seconds;
  float gravity = mover->world->gravity.y;
  float start = mover->feet.y;
  float rising = state->momentum.y;
  kp_vec3 mean = kp_add_scaled(state->momentum, KP_UP, gravity * seconds / 2);
  kp_walls walls = kp_mover_slide(mover, kp_scale(mean, seconds), mean.y <= 0);
  kp_vec3 momentum = kp_add_scaled(state->momentum, KP_UP, gravity * seconds);
  state->momentum = limited(kp_walls_clip(&walls, momentum), KP_MAX_CHARACTER_SPEED);
  *speed = sqrtf(kp_max(rising * rising + 2 * gravity * (mover->feet.y - start), 0));
  return walls.count > 0 && mean.y <= 0 && kp_mover_settle(mover, short_descent(mover), ground);
}

static kp_vec3 velocity_since(const kp_mover *mover, kp_vec3 start) {
  return kp_scale(kp_subtract(mover->feet, start), (float)mover->world->hz);
}

static void move_in_air(kp_mover *mover, kp_vec3 wish, kp_character_state *state,
                        kp_move_report *report) {
  kp_vec3 start = mover->feet;
  kp_mover_steer(mover, wish);
  kp_touch ground;
  report->landed = fall(mover, state, &ground, &report->landing_speed);
  store_ground(mover->world, report->landed ? &ground : NULL, state);
  state->velocity = kp_level(velocity_since(mover, start));
  state->velocity.y = state->momentum.y;
  if (!report->landed) return;
  kp_vec3 floor = kp_point_velocity(kp_body_at(mover->world, ground.slot), state->position);
  report->landing_speed = kp_max(report->landing_speed + floor.y, 0);
}

static void move_on_ground(kp_mover *mover, kp_vec3 wish, kp_character_state *state,
                           kp_move_report *report) {
  kp_vec3 start = mover->feet;
  kp_touch ground = {.normal = state->ground_normal};
  bool grounded = kp_mover_walk(mover, wish, &ground);
  kp_vec3 velocity = kp_level(velocity_since(mover, start));
  report->walked = kp_length(velocity) * mover->world->tick_seconds;
  // The jolt of a step is no velocity that a ragdoll or a camera should inherit.
  if (grounded && kp_mover_can_stand_on(mover, ground.normal)) {
    velocity.y = -kp_dot(ground.normal, velocity) / ground.normal.y;
  }
  state->velocity = kp_add(velocity, state->ground_velocity);
  state->momentum = state->ground_velocity;
  store_ground(mover->world, grounded ? &ground : NULL, state);
}

static void fly(kp_mover *mover, kp_vec3 wish, kp_character_state *state) {
  kp_vec3 start = mover->feet;
  kp_mover_slide(mover, wish, false);
  state->velocity = velocity_since(mover, start);
  state->momentum = KP_ZERO;
  store_ground(mover->world, NULL, state);
}

static void take_off(kp_character_state *state, float speed) {
  if (state->grounded) {
    state->momentum = kp_add_scaled(state->ground_velocity, KP_UP, speed);
  } else {
    state->momentum.y = speed;
  }
  state->grounded = false;
}

static void report_bumps(const kp_mover *mover, kp_move_report *report) {
  report->bump_count = mover->bump_count;
  for (int i = 0; i < mover->bump_count; i++) {
    report->bumps[i] = mover->bumps[i];
    report->bumps[i].point = kp_add(mover->origin, mover->bumps[i].point);
  }
}

void kp_move_character(kp_world *world, int index, const kp_character_input *input,
                       kp_move_report *report) {
  kp_character_record *record = kp_characters_at(world, index);
  kp_character_state *state = &record->state;
  report->landed = false;
  report->walked = 0;
  report->bump_count = 0;
  if (kp_character_rests(world, index, input)) return;
  kp_character_state before = *state;
  catch_up_with_platform(world, index);
  change_height(world, index, input->height);
  if (input->jump > 0 && !record->flying) take_off(state, input->jump);

  kp_mover mover;
  kp_characters_mover(world, index, state->height, &mover);
  kp_vec3 wish = kp_scale(input->velocity, world->tick_seconds);
  if (!record->flying) wish.y = 0;
  kp_mover_expect(&mover, kp_add_scaled(wish, state->momentum, world->tick_seconds));
  kp_mover_recover(&mover);
  if (record->flying) {
    fly(&mover, wish, state);
  } else if (state->grounded) {
    move_on_ground(&mover, wish, state, report);
  } else {
    move_in_air(&mover, wish, state, report);
  }
  report_bumps(&mover, report);
  store_position(&mover, state);
  kp_characters_update_capsule(world, index, false);
  kp_note_rest(&mover, record, &before, input);
}

void kp_ground_character(kp_world *world, int index) {
  kp_character_record *record = kp_characters_at(world, index);
  kp_mover mover;
  kp_characters_mover(world, index, record->state.height, &mover);
  kp_touch ground;
  bool grounded = !record->flying && kp_mover_settle(&mover, short_descent(&mover), &ground);
  store_ground(world, grounded ? &ground : NULL, &record->state);
}
