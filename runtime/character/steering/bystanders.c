// When a walker looks for a way round those who stand still, and how it keeps to it.
#include "base/vector.h"
#include "character/steering/detour.h"
#include "character/steering/neighbours.h"

static const float DETOUR_RADII = 24; // How far it looks for a way round those who stand.
static const int LOOKS_A_DETOUR = 10;

// One who is only held up still means to go on.
static bool stands_by(const kp_world *world, int slot) {
  const kp_character_state *state = &kp_characters_at(world, slot)->state;
  return kp_length_squared(kp_subtract(state->velocity, state->ground_velocity)) < 0.01F &&
         world->crowd->intents[slot].until <= world->tick;
}

// Avoidance gets round one bystander by itself, unless a wall or another one is next to it.
static bool needs_detour(const kp_world *world, const kp_avoidance *avoidance, kp_vec3 way) {
  int standing = 0;
  bool blocked = false;
  for (int place = 0; place < avoidance->count; place++) {
    const kp_neighbour *neighbour = &avoidance->neighbours[place];
    if (!stands_by(world, neighbour->slot)) continue;
    standing++;
    blocked |= kp_bystander_blocks((kp_bystander){neighbour->offset, neighbour->reach}, way);
  }
  bool held_up =
      2 * kp_dot(avoidance->present, avoidance->wanted) < kp_length_squared(avoidance->wanted);
  return blocked && (standing > 1 || held_up);
}

static kp_detour find_detour(kp_world *world, const kp_character_record *self,
                             const kp_steering *steering) {
  kp_gathering gathering = {self->state.position, steering->target, steering->space, &self->profile,
                            .count = 0};
  int count = kp_list_others(world, self, steering, DETOUR_RADII * self->profile.radius);
  for (int place = 0; place < count; place++) {
    int slot = world->crowd->nearby[place];
    const kp_character_record *other = kp_characters_at(world, slot);
    kp_vec3 offset = kp_subtract(other->state.position, self->state.position);
    if (!stands_by(world, slot)) continue;
    kp_gathering_add(&gathering, (kp_bystander){offset, kp_reach_between(self, other)});
  }
  kp_detour detour = {.until = world->tick + (uint64_t)(LOOKS_A_DETOUR * kp_look_interval(world)),
                      .target = steering->target};
  detour.is_found = kp_gathering_find_way(&gathering, &detour.corner);
  return detour;
}

void kp_go_round_bystanders(kp_world *world, int slot, const kp_steering *steering,
                            kp_avoidance *avoidance) {
  const kp_character_record *self = kp_characters_at(world, slot);
  kp_detour *detour = &world->crowd->detours[slot];
  kp_vec3 feet = self->state.position;
  float speed = kp_length(avoidance->wanted);
  float stride = speed * kp_look_seconds(world);
  bool holds =
      world->tick < detour->until && kp_distance(detour->target, steering->target) < KP_SAME_TARGET;
  bool has_reached = kp_length(kp_level(kp_subtract(detour->corner, feet))) < stride;
  kp_vec3 line = kp_subtract(steering->target, feet);
  if (detour->is_found ? !holds || has_reached : !holds && needs_detour(world, avoidance, line)) {
    *detour = find_detour(world, self, steering);
  }
  if (!detour->is_found) return;
  kp_vec3 way = kp_level(kp_subtract(detour->corner, feet));
  avoidance->wanted = kp_scale(kp_unit_or(way, KP_RIGHT), speed);
  avoidance->horizon = kp_min(avoidance->horizon, kp_length(way) / speed + KP_SIDESTEP_SECONDS);
}
