// Finds the characters near a place, seen from above. The tree of capsules cannot serve: it lacks
// the limp ones, and bringing that of bones up to date would cost far more than the question.
#ifndef KP_CHARACTER_CENSUS_H
#define KP_CHARACTER_CENSUS_H

#include "base/context.h"
#include "collision/tree.h"
#include "kipup/base/status.h"

// All are growable arrays.
typedef struct kp_census {
  kp_tree tree;
  int *places; // In the tree, by slot.
  int *strays; // The slots that the tree has yet to hear of, with room for all.
  int *found;  // By the latest search.
} kp_census;

// Makes room for this many slots, after which only a search allocates.
kp_status kp_census_reserve(kp_census *census, int span, kp_error *error);
void kp_census_free(kp_census *census);

// Call when a character has been added or removed.
void kp_census_recount(kp_world *world, int index);

// Call after writing a character's position.
void kp_census_follow(kp_world *world, int index);

// Lists in `found`, in rising order, the slots of those within a level distance of a point.
void kp_census_search(kp_world *world, kp_vec3 center, float range);

#endif
