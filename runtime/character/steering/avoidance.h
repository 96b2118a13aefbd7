// Picks a velocity that keeps clear of some neighbours, on the level.
#ifndef KP_CHARACTER_STEERING_AVOIDANCE_H
#define KP_CHARACTER_STEERING_AVOIDANCE_H

#include <stdbool.h>

#include "kipup/base/math.h"

enum { KP_MOST_NEIGHBOURS = 8, KP_CANDIDATES = 28 };

typedef struct kp_neighbour {
  kp_vec3 offset; // From the walker, level.
  kp_vec3 velocity;
  float reach; // The distance between their centres that counts as a collision.
  float gap;
  int slot;
} kp_neighbour;

typedef struct kp_avoidance {
  kp_vec3 wanted, present; // Level velocities. The wanted one is not zero.
  float horizon;           // Seconds after which a collision is of no concern.
  kp_neighbour neighbours[KP_MOST_NEIGHBOURS];
  int count;
} kp_avoidance;

typedef struct kp_candidates {
  float x[KP_CANDIDATES], z[KP_CANDIDATES], cost[KP_CANDIDATES];
} kp_candidates;

// Keeps the neighbour if it is among the nearest.
void kp_avoidance_add(kp_avoidance *avoidance, kp_neighbour neighbour);

// False if the wanted velocity meets nobody. Otherwise it rates a fan of other velocities.
bool kp_avoidance_rate(const kp_avoidance *avoidance, kp_candidates *candidates);

// Takes the cheapest candidate out.
kp_vec3 kp_candidates_take_best(kp_candidates *candidates);

#endif
