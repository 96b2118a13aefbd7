// Collecting the nearest hits in a caller's buffer.
#ifndef KP_COLLISION_HITS_H
#define KP_COLLISION_HITS_H

#include "collision/bodies.h"
#include "kipup/collision/query.h"

// Counts a hit, and keeps it if it is among the nearest. Its point is measured from `origin`.
void kp_hits_add(kp_hits *hits, const kp_world *world, int slot, kp_vec3 origin,
                 const kp_shape_impact *found);

// Puts them nearest first, after the last has been added.
void kp_hits_sort(kp_hits *hits);

#endif
