// Who goes first in a jam.
#include "base/vector.h"
#include "character/steering/neighbours.h"

static const float GIVING_WAY_RADII = 0.5F; // The gap within which it backs off for another.
static const float GIVING_WAY = 3;
static const float BORROWED_RANK_COST = 0.1F;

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
  return kp_distance(intents[slot].target, target) < KP_SAME_TARGET &&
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
kp_vec3 kp_give_way(kp_world *world, int slot, const kp_avoidance *avoidance) {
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

bool kp_is_queuing(const kp_world *world, int slot, const kp_avoidance *avoidance) {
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

// One who has the right of way presses on past those who must make room, or both would wait.
void kp_disregard_yielders(const kp_world *world, int slot, kp_avoidance *avoidance) {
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
