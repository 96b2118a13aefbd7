// Whether the real character controller can walk what a navmesh returns.
#ifndef BENCH_NAVMESH_WALKING_H
#define BENCH_NAVMESH_WALKING_H

#include "level.h"

// Prints how many of kipup's paths are walked to their end, and how many of the pairs that Recast
// connects, by a path that the body walks, kipup connects too.
void report_walking(const Level &level, const char *body, const kp_profile &profile, int count);

#endif
