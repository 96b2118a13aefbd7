// Where a world's time goes. The profiler reads the clock and never changes the simulation.
#ifndef KIPUP_BASE_PROFILER_H
#define KIPUP_BASE_PROFILER_H

#include <stdint.h>

#include "kipup/base/export.h"
#include "kipup/base/handles.h"
#include "kipup/base/status.h"

// A stage's time includes the stages that it calls. Queries and paths belong to their caller too,
// and the step holds every stage listed after it.
typedef enum kp_stage {
  KP_STAGE_SCRIPTS,
  KP_STAGE_QUERIES,
  KP_STAGE_PATHS,
  KP_STAGE_STEP,
  KP_STAGE_CHARACTERS,
  KP_STAGE_RAGDOLLS,
  KP_STAGE_BROAD_PHASE,
  KP_STAGE_CONTACTS,
  KP_STAGE_SOLVER,
  KP_STAGE_TRIGGERS,
  KP_STAGE_COUNT,
} kp_stage;

// Reading the clock would slow a short query by a fifth. So after the first few queries of a tick
// only a sample is timed, and their time is an estimate. Calls are always counted exactly.
typedef struct kp_stage_time {
  double last;  // Seconds in the last tick.
  double worst; // Seconds in the slowest tick.
  double total;
  uint64_t calls;
} kp_stage_time;

// One timed call.
typedef struct kp_span {
  kp_stage stage;
  double start; // Seconds since the profiler started.
  double seconds;
} kp_span;

// The spans kept for one tick. Later ones still count towards their stage.
#define KP_MAX_SPANS 1024

typedef struct kp_profiler_report {
  uint64_t ticks; // Since the profiler started.
  kp_stage_time stages[KP_STAGE_COUNT];
  const kp_span *spans; // Those of the last tick, in the order that they ended.
  int span_count;
} kp_profiler_report;

// Starts from zero, also if it was running.
KP_API kp_status kp_profiler_start(kp_world *world, kp_error *error);
KP_API void kp_profiler_stop(kp_world *world);

// NULL while the profiler is off. The report lasts until the next step.
KP_API const kp_profiler_report *kp_profiler_read(const kp_world *world);

// For a host to time its own scripts or path searches. Pairs may nest, and must not span the end
// of a step. They do nothing while the profiler is off.
KP_API void kp_profiler_begin(const kp_world *world, kp_stage stage);
KP_API void kp_profiler_end(const kp_world *world, kp_stage stage);

// "scripts", "broad_phase" and so on; NULL past the last stage.
KP_API const char *kp_stage_name(kp_stage stage);

#endif
