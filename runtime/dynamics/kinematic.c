// Kinematic bodies move by their velocity, whatever is in the way. A character's capsule is the
// exception: it has the velocity of its ground, for contacts, but its mover places it.
#include "dynamics/stages.h"

void kp_note_driven(kp_world *world, int slot) {
  const kp_body_record *body = kp_body_at(world, slot);
  kp_member *member = kp_member_at(world, slot);
  bool moving = kp_length_squared(body->velocity) + kp_length_squared(body->angular_velocity) > 0;
  member->driven = moving && body->enabled && body->motion == KP_KINEMATIC;
  if (!member->driven || member->listed) return;
  member->listed = true;
  arrput(world->dynamics->driven, slot);
}

static void announce(kp_world *world, int slot) {
  const kp_body_record *body = kp_body_at(world, slot);
  float reach = kp_length(body->velocity) * world->tick_seconds + kp_swing_of(world, slot);
  world->dynamics->driven_reach = kp_max(world->dynamics->driven_reach, reach);
  if (world->dynamics->sleeper_count == 0) return;
  kp_wake_joined(world, slot);
  kp_wake_in_way_of(world, slot, kp_bounds_grown(kp_body_bounds(body), reach));
}

void kp_announce_kinematic_bodies(kp_world *world) {
  kp_dynamics *dynamics = world->dynamics;
  dynamics->driven_reach = 0;
  for (int i = kp_array_count(dynamics->driven) - 1; i >= 0; i--) {
    kp_member *member = kp_member_at(world, dynamics->driven[i]);
    member->listed = member->driven;
    if (member->driven) {
      announce(world, dynamics->driven[i]);
    } else {
      arrdelswap(dynamics->driven, i);
    }
  }
}

void kp_move_kinematic_bodies(kp_world *world) {
  const kp_dynamics *dynamics = world->dynamics;
  for (int i = 0; i < kp_array_count(dynamics->driven); i++) {
    int slot = dynamics->driven[i];
    kp_body_record *body = kp_body_at(world, slot);
    if (body->group == KP_GROUP_CAPSULES) continue;
    kp_quat rotation = body->transform.rotation;
    float angle = kp_length(body->angular_velocity) * world->tick_seconds;
    if (angle > 0) {
      kp_quat turn = kp_quat_axis_angle(body->angular_velocity, angle);
      rotation = kp_quat_normalized(kp_quat_multiply(turn, rotation));
    }
    kp_move_body(body, kp_member_at(world, slot), kp_scale(body->velocity, world->tick_seconds),
                 rotation);
    kp_body_mark_moved(world, slot);
  }
}
