// Whom a walker minds.
#include "character/steering/neighbours.h"

#include "base/vector.h"
#include "collision/nearby.h"

static const float SIGHT_SECONDS = 1.5F; // It minds those that it could reach in this time...
static const float FARTHEST_SIGHT = 6;   // ...up to this many metres away.
static const float COMFORT = 0.1F;       // The room that walkers leave each other, in radii.

int kp_list_others(kp_world *world, const kp_character_record *self, const kp_steering *steering,
                   float range) {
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

float kp_reach_between(const kp_character_record *self, const kp_character_record *other) {
  return (self->profile.radius + other->profile.radius) * (1 + COMFORT / 2);
}

void kp_find_neighbours(kp_world *world, const kp_character_record *self,
                        const kp_steering *steering, kp_avoidance *avoidance) {
  float sight = kp_clamp(steering->speed * SIGHT_SECONDS, self->profile.radius, FARTHEST_SIGHT);
  int count = kp_list_others(world, self, steering, sight + self->profile.radius);
  for (int place = 0; place < count; place++) {
    int slot = world->crowd->nearby[place];
    const kp_character_record *other = kp_characters_at(world, slot);
    kp_vec3 offset = kp_subtract(other->state.position, self->state.position);
    if (offset.y >= self->state.height || -offset.y >= other->state.height) continue;
    float reach = kp_reach_between(self, other);
    float gap = kp_length(kp_level(offset)) - reach;
    if (gap > sight) continue;
    kp_vec3 velocity = kp_level(kp_subtract(other->state.velocity, self->state.ground_velocity));
    kp_avoidance_add(avoidance, (kp_neighbour){kp_level(offset), velocity, reach, gap, slot});
  }
}
