// The profiler as the core's layers see it. Time a stage from the thread that steps:
//
//   kp_stage_begin(world, KP_STAGE_SOLVER);
//   solve(world);
//   kp_stage_end(world, KP_STAGE_SOLVER);
#ifndef KP_BASE_PROFILER_H
#define KP_BASE_PROFILER_H

#include "base/context.h"
#include "kipup/base/profiler.h"

static inline void kp_stage_begin(const kp_world *world, kp_stage stage) {
  if (world->profiler) kp_profiler_begin(world, stage);
}

static inline void kp_stage_end(const kp_world *world, kp_stage stage) {
  if (world->profiler) kp_profiler_end(world, stage);
}

// Moves what has been timed since the last call into the report.
void kp_profiler_end_tick(kp_world *world);

// Seconds since the profiler started, on the clock of its spans; 0 while it is off.
double kp_profiler_seconds(const kp_world *world);

#endif
