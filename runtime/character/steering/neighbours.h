// The stages of a walker's look at its neighbours.
#ifndef KP_CHARACTER_STEERING_NEIGHBOURS_H
#define KP_CHARACTER_STEERING_NEIGHBOURS_H

#include "character/characters.h"
#include "character/steering/avoidance.h"
#include "character/steering/crowd.h"

// Metres between two targets that count as one.
#define KP_SAME_TARGET 1.0F

// How far ahead a change of course is checked.
#define KP_SIDESTEP_SECONDS 0.2F

static inline float kp_look_seconds(const kp_world *world) {
  return (float)kp_look_interval(world) * world->tick_seconds;
}

// Puts in `crowd->nearby` the slots of the characters that the walker could meet within a level
// range, and counts them.
int kp_list_others(kp_world *world, const kp_character_record *self, const kp_steering *steering,
                   float range);

// The distance between their centres that counts as a collision.
float kp_reach_between(const kp_character_record *self, const kp_character_record *other);

void kp_find_neighbours(kp_world *world, const kp_character_record *self,
                        const kp_steering *steering, kp_avoidance *avoidance);

// Turns the wanted velocity to the next corner of a way round those who stand in its line.
void kp_go_round_bystanders(kp_world *world, int slot, const kp_steering *steering,
                            kp_avoidance *avoidance);

// Gives the way in which those who go first press the walker back, in its speeds; or zero.
kp_vec3 kp_give_way(kp_world *world, int slot, const kp_avoidance *avoidance);

// Whether it is close behind a walker who goes first.
bool kp_is_queuing(const kp_world *world, int slot, const kp_avoidance *avoidance);

// Drops the neighbours who must make room for it.
void kp_disregard_yielders(const kp_world *world, int slot, kp_avoidance *avoidance);

#endif
