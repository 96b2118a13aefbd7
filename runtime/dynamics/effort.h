// How hard an island is worked at.
#ifndef KP_DYNAMICS_EFFORT_H
#define KP_DYNAMICS_EFFORT_H

#include <stdbool.h>

// An island is violent while some point of it is faster than this, in m/s.
#define KP_VIOLENT_SPEED 2.0F

typedef enum kp_effort_level { KP_CALM, KP_VIOLENT, KP_EFFORT_LEVELS } kp_effort_level;

typedef struct kp_effort {
  int substep_hz; // There are at least this many substeps in a second.
  int passes;     // Over the constraints, in each substep.
  bool thorough;  // Each substep is relaxed, and contacts and inertia follow the bodies' turning.
  float joint_mending, contact_mending; // The share of an error that a substep takes away.
} kp_effort;

// Impulses are carried from one substep to the next, so mending builds them up like a spring's.
// Where a light part holds a heavy one, a pass corrects them little, and the spring rings unless
// it mends about as slowly as the impulses fade. That matters at rest, and not during an impact.
static inline kp_effort kp_effort_at(kp_effort_level level) {
  if (level == KP_CALM) return (kp_effort){240, 1, false, 0.025F, 0.025F};
  return (kp_effort){300, 2, true, 0.2F, 0.1F};
}

#endif
