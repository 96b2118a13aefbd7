// A walker among its neighbours: whom it minds, whom it gives way to, and where it may step.
#include "base/vector.h"
#include "character/characters.h"
#include "character/steering/avoidance.h"
#include "character/steering/crowd.h"
#include "character/steering/detour.h"
#include "collision/nearby.h"

static const float HORIZON_SECONDS = 2;
static const float SIGHT_SECONDS = 1.5F; // It minds those that it could reach in this time...
static const float FARTHEST_SIGHT = 6;   // ...up to this many metres away.
static const float COMFORT = 0.1F;       // The room that walkers leave each other, in radii.
static const float SIDESTEP_SECONDS = 0.2F;
static const int MOST_SIDESTEPS = 8;
static const float GIVING_WAY_RADII = 0.5F; // The gap within which it backs off for another.
static const float SAME_TARGET = 1;         // Metres.
static const float GIVING_WAY = 3;
static const float BORROWED_RANK_COST = 0.1F;
static const float AGILITY = 8; // The most that a swerve changes its velocity, in speeds a second.
static const float DETOUR_RADII = 24; // How far it looks for a way round those who stand.
static const int LOOKS_A_DETOUR = 10;

static float look_seconds(const kp_world *world) {
  return (float)kp_look_interval(world) * world->tick_seconds;
}

// The slots of the characters that the walker could meet within a level range, in `crowd->nearby`.
static int list_others(kp_world *world, const kp_character_record *self,
                       const kp_steering *steering, float range) {
  kp_vec3 feet = self->state.position;
  kp_bounds bounds = {kp_add(feet, (kp_vec3){-range, 0, -range}),
                      kp_add(feet, (kp_vec3){range, self->state.height, range})};
  kp_filter filter = {.layers = world->collision->collides[kp_body_at(world, self->body)->layer],
                      .kinds = KP_CHARACTER_CAPSULES,
                      .triggers = KP_TRIGGERS_IGNORE};
  if (filter.layers == 0) return 0;
  kp_array_clear(world->crowd->nearby);
  kp_bodies_within(world, bounds, &filter, &world->crowd->nearby);
  int *slots = world->crowd->nearby;
  int count = 0;
  for (int place = 0; place < kp_array_count(slots); place++) {
    const kp_body_record *body = kp_body_at(world, slots[place]);
    if (slots[place] == self->body || body->owner.id == steering->ignore.id) continue;
    slots[count++] = body->character;
  }
  return count;
}

static float reach_between(const kp_character_record *self, const kp_character_record *other) {
  return (self->profile.radius + other->profile.radius) * (1 + COMFORT / 2);
}

static void find_neighbours(kp_world *world, const kp_character_record *self,
                            const kp_steering *steering, kp_avoidance *avoidance) {
  float sight = kp_clamp(steering->speed * SIGHT_SECONDS, self->profile.radius, FARTHEST_SIGHT);
  int count = list_others(world, self, steering, sight + self->profile.radius);
  for (int place = 0; place < count; place++) {
    int slot = world->crowd->nearby[place];
    const kp_character_record *other = kp_characters_at(world, slot);
    kp_vec3 offset = kp_subtract(other->state.position, self->state.position);
    if (offset.y >= self->state.height || -offset.y >= other->state.height) continue;
    float reach = reach_between(self, other);
    float gap = kp_length(kp_level(offset)) - reach;
    if (gap > sight) continue;
    kp_vec3 velocity = kp_level(kp_subtract(other->state.velocity, self->state.ground_velocity));
    kp_avoidance_add(avoidance, (kp_neighbour){kp_level(offset), velocity, reach, gap, slot});
  }
}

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
  int count = list_others(world, self, steering, DETOUR_RADII * self->profile.radius);
  for (int place = 0; place < count; place++) {
    int slot = world->crowd->nearby[place];
    const kp_character_record *other = kp_characters_at(world, slot);
    kp_vec3 offset = kp_subtract(other->state.position, self->state.position);
    if (!stands_by(world, slot)) continue;
    kp_gathering_add(&gathering, (kp_bystander){offset, reach_between(self, other)});
  }
  kp_detour detour = {.until = world->tick + (uint64_t)(LOOKS_A_DETOUR * kp_look_interval(world)),
                      .target = steering->target};
  detour.is_found = kp_gathering_find_way(&gathering, &detour.corner);
  return detour;
}

// Turns the wanted velocity to the next corner of a way round those who stand in its line.
static void go_round_bystanders(kp_world *world, int slot, const kp_steering *steering,
                                kp_avoidance *avoidance) {
  const kp_character_record *self = kp_characters_at(world, slot);
  kp_detour *detour = &world->crowd->detours[slot];
  kp_vec3 feet = self->state.position;
  float speed = kp_length(avoidance->wanted);
  float stride = speed * look_seconds(world);
  bool holds =
      world->tick < detour->until && kp_distance(detour->target, steering->target) < SAME_TARGET;
  bool has_reached = kp_length(kp_level(kp_subtract(detour->corner, feet))) < stride;
  if (detour->is_found
          ? !holds || has_reached
          : !holds && needs_detour(world, avoidance, kp_subtract(steering->target, feet))) {
    *detour = find_detour(world, self, steering);
  }
  if (!detour->is_found) return;
  kp_vec3 way = kp_level(kp_subtract(detour->corner, feet));
  avoidance->wanted = kp_scale(kp_unit_or(way, KP_RIGHT), speed);
  avoidance->horizon = kp_min(avoidance->horizon, kp_length(way) / speed + SIDESTEP_SECONDS);
}

// Whether the walker in `slot` is nearer to a target that they share, or is in front of the other
// and heading away from it.
static bool is_ahead(const kp_world *world, int slot, int other) {
  const kp_intent *intents = world->crowd->intents;
  kp_vec3 here = kp_characters_at(world, slot)->state.position;
  kp_vec3 there = kp_characters_at(world, other)->state.position;
  kp_vec3 target = intents[other].target;
  kp_vec3 lead = kp_level(kp_subtract(here, there));
  if (kp_dot(lead, kp_subtract(target, there)) > 0 &&
      kp_dot(lead, kp_subtract(intents[slot].target, here)) > 0) {
    return true;
  }
  return kp_distance(intents[slot].target, target) < SAME_TARGET &&
         kp_distance(here, target) < kp_distance(there, target);
}

// A queue goes in its order. Among walkers that cross or meet, the lower rank goes first.
static bool has_right_of_way(const kp_world *world, int slot, int other) {
  bool ahead = is_ahead(world, slot, other);
  if (ahead != is_ahead(world, other, slot)) return ahead;
  const kp_intent *intents = world->crowd->intents;
  if (intents[slot].rank != intents[other].rank) return intents[slot].rank < intents[other].rank;
  return slot < other;
}

// From 0 to 1: how much a neighbour that has the right of way wants the walker's place.
static float pressure(const kp_world *world, int slot, const kp_neighbour *neighbour) {
  float room = GIVING_WAY_RADII * kp_characters_at(world, slot)->profile.radius;
  if (neighbour->gap >= room) return 0;
  const kp_intent *theirs = &world->crowd->intents[neighbour->slot];
  if (theirs->until <= world->tick || !has_right_of_way(world, neighbour->slot, slot)) return 0;
  float facing = -kp_dot(theirs->direction, kp_unit_or(neighbour->offset, KP_RIGHT));
  return theirs->urgency * kp_clamp(1 + 2 * facing, 0, 1) * kp_min(1 - neighbour->gap / room, 1);
}

// In a jam everybody's best choice alone is to stand. So a walker backs away from those who have
// the right of way. It borrows their rank for that, or a third walker could keep it in their way.
static kp_vec3 give_way(kp_world *world, int slot, const kp_avoidance *avoidance) {
  kp_intent *intents = world->crowd->intents;
  for (int place = 0; place < avoidance->count; place++) {
    const kp_neighbour *neighbour = &avoidance->neighbours[place];
    if (pressure(world, slot, neighbour) == 0) continue;
    intents[slot].rank =
        kp_min(intents[slot].rank, intents[neighbour->slot].rank + BORROWED_RANK_COST);
  }
  kp_vec3 retreat = KP_ZERO;
  for (int place = 0; place < avoidance->count; place++) {
    const kp_neighbour *neighbour = &avoidance->neighbours[place];
    float push = GIVING_WAY * pressure(world, slot, neighbour);
    if (push > 0) retreat = kp_add_scaled(retreat, kp_unit_or(neighbour->offset, KP_RIGHT), -push);
  }
  return retreat;
}

// Whether it stands close behind a walker who goes first.
static bool is_queuing(const kp_world *world, int slot, const kp_avoidance *avoidance) {
  const kp_intent *intents = world->crowd->intents;
  float room = kp_characters_at(world, slot)->profile.radius;
  for (int place = 0; place < avoidance->count; place++) {
    const kp_neighbour *neighbour = &avoidance->neighbours[place];
    int other = neighbour->slot;
    if (neighbour->gap < room && intents[other].until > world->tick &&
        kp_dot(neighbour->offset, avoidance->wanted) > 0 && is_ahead(world, other, slot) &&
        !is_ahead(world, slot, other)) {
      return true;
    }
  }
  return false;
}

// Only the end of the step is asked about: a walker that brushes a wall starts outside the space.
static bool has_room(const kp_character_record *self, kp_space *space, kp_vec3 velocity) {
  if (!space) return true;
  kp_vec3 place = kp_add_scaled(self->state.position, velocity, SIDESTEP_SECONDS);
  if (self->flying) place.y += self->state.height / 2;
  bool clear = false;
  return kp_space_is_clear(space, &self->profile, place, place, &clear, NULL) == KP_OK && clear;
}

// With a wall at its back it retreats along the wall, away from where it was going.
static kp_vec3 back_off(const kp_character_record *self, kp_space *space, kp_vec3 straight,
                        kp_vec3 retreat) {
  float speed = kp_length(straight);
  kp_vec3 blend = kp_add_scaled(straight, retreat, speed);
  blend = kp_scale(kp_unit_or(blend, KP_RIGHT), kp_clamp(kp_length(blend), speed / 16, speed));
  if (has_room(self, space, blend)) return blend;
  if (kp_dot(retreat, straight) >= 0) return straight; // Going on gets it out of the way too.
  kp_vec3 away = kp_scale(kp_unit_or(retreat, KP_RIGHT), speed / 2);
  kp_vec3 aside = kp_cross(KP_UP, away);
  if (kp_dot(aside, straight) > 0) aside = kp_negate(aside);
  for (int step = 0; step <= 4; step++) {
    kp_vec3 velocity = kp_lerp(away, aside, (float)step / 4);
    if (has_room(self, space, velocity)) return velocity;
  }
  return kp_scale(straight, -0.5F);
}

// One who has the right of way presses on past those who must make room, or both would wait.
static void disregard_yielders(const kp_world *world, int slot, kp_avoidance *avoidance) {
  float room = GIVING_WAY_RADII * kp_characters_at(world, slot)->profile.radius;
  int kept = 0;
  for (int place = 0; place < avoidance->count; place++) {
    kp_neighbour neighbour = avoidance->neighbours[place];
    const kp_intent *theirs = &world->crowd->intents[neighbour.slot];
    bool yields = neighbour.gap < room && theirs->until > world->tick && theirs->urgency > 0 &&
                  has_right_of_way(world, slot, neighbour.slot);
    if (!yields) avoidance->neighbours[kept++] = neighbour;
  }
  avoidance->count = kept;
}

static bool differ(kp_vec3 a, kp_vec3 b) { return a.x != b.x || a.z != b.z; }

static kp_vec3 choose_velocity(const kp_character_record *self, kp_space *space,
                               const kp_avoidance *avoidance) {
  kp_candidates candidates;
  if (!kp_avoidance_rate(avoidance, &candidates)) return avoidance->wanted;
  for (int tries = 0; tries < MOST_SIDESTEPS; tries++) {
    kp_vec3 velocity = kp_candidates_take_best(&candidates);
    if (!differ(velocity, avoidance->wanted) || has_room(self, space, velocity)) return velocity;
  }
  return avoidance->wanted;
}

// Each look starts afresh, so without this a walker in a crowd would dart from side to side.
static kp_vec3 ease(const kp_world *world, const kp_character_record *self,
                    const kp_steering *steering, kp_vec3 present, kp_vec3 chosen) {
  float most = AGILITY * steering->speed * look_seconds(world);
  float change = kp_distance(present, chosen);
  if (change <= most) return chosen;
  kp_vec3 eased = kp_lerp(present, chosen, most / change);
  return has_room(self, steering->space, eased) ? eased : chosen;
}

void kp_crowd_avoid(kp_world *world, int slot, const kp_steering *steering, kp_steered *steered) {
  const kp_character_record *self = kp_characters_at(world, slot);
  kp_vec3 straight = kp_level(steered->velocity);
  float speed = kp_length(straight);
  if (speed < 1e-3F) return;
  kp_avoidance avoidance;
  avoidance.present = kp_level(kp_subtract(self->state.velocity, self->state.ground_velocity));
  avoidance.horizon = kp_min(HORIZON_SECONDS, steered->distance / steering->speed);
  avoidance.wanted = straight;
  avoidance.count = 0;
  find_neighbours(world, self, steering, &avoidance);
  if (!self->flying) go_round_bystanders(world, slot, steering, &avoidance);
  kp_intent *intent = &world->crowd->intents[slot];
  bool was_swerving = intent->swerved && intent->until > world->tick;
  *intent = (kp_intent){.until = world->tick + kp_look_interval(world) + 1,
                        .target = steering->target,
                        .rank = steered->distance + steering->beyond};
  kp_vec3 retreat = give_way(world, slot, &avoidance);
  steered->gave_way = kp_length_squared(retreat) > 0;
  if (steered->gave_way)
    avoidance.wanted = back_off(self, steering->space, avoidance.wanted, retreat);
  intent->direction = kp_unit_or(avoidance.wanted, KP_ZERO);
  intent->urgency = kp_clamp(2 - 2 * kp_dot(avoidance.present, intent->direction) / speed, 0, 1);
  steered->gave_way |= intent->urgency == 1 && is_queuing(world, slot, &avoidance);
  if (intent->urgency > 0) disregard_yielders(world, slot, &avoidance);
  kp_vec3 chosen = choose_velocity(self, steering->space, &avoidance);
  bool is_landing = steered->distance < steering->speed * SIDESTEP_SECONDS;
  if (!is_landing && (was_swerving || differ(chosen, straight))) {
    chosen = ease(world, self, steering, avoidance.present, chosen);
  }
  intent->swerved = steered->swerved = differ(chosen, straight);
  steered->velocity = (kp_vec3){chosen.x, steered->velocity.y, chosen.z};
}
