// The size and the abilities of a body. One profile serves the mover, the paths, the ragdoll and
// the get-up, so they agree on where the body fits.
#ifndef KIPUP_BASE_PROFILE_H
#define KIPUP_BASE_PROFILE_H

#include "kipup/base/export.h"
#include "kipup/base/status.h"

typedef struct kp_profile {
  float radius;
  float height; // Of the whole capsule, both caps included.
  float step;   // The highest ledge that it walks up.
  float slope;  // The steepest ground that it stands on, in radians.
  float margin; // A gap is passable only if it is wider than 2 x radius + margin.
} kp_profile;

// A person: radius 0.35, height 1.8, step 0.35, slope 45 degrees, margin 0.01.
KP_API kp_profile kp_profile_defaults(void);

// KP_MISUSE, naming the field, unless every field is finite and in its range.
KP_API kp_status kp_profile_check(const kp_profile *profile, kp_error *error);

#endif
