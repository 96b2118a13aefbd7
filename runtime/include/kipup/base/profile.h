// The size and the abilities of a body. One profile serves the mover, the paths, the ragdoll and
// the get-up, so they agree on where the body fits.
#ifndef KIPUP_BASE_PROFILE_H
#define KIPUP_BASE_PROFILE_H

#include <stdint.h>

#include "kipup/base/export.h"
#include "kipup/base/status.h"

#define KP_MIN_AREA_COST 0.1F
#define KP_MAX_AREA_COST 1000.0F

typedef enum kp_ability {
  KP_ABILITY_SWIM = 1,        // Enters water.
  KP_ABILITY_FLY = 2,         // Enters air, and crosses water and pits on a grid.
  KP_ABILITY_JUMP = 4,        // Takes jump links.
  KP_ABILITY_CLIMB = 8,       // Takes ladders.
  KP_ABILITY_OPEN_DOORS = 16, // Plans through closed doors.
  KP_ALL_ABILITIES = 31,
} kp_ability;

// What covers the ground. Only water has a rule of its own; the rest differ by a profile's costs.
typedef enum kp_area {
  KP_AREA_GROUND,
  KP_AREA_ROAD,
  KP_AREA_GRASS,
  KP_AREA_SAND,
  KP_AREA_MUD,
  KP_AREA_SNOW,
  KP_AREA_WATER,
  KP_AREA_HAZARD,
  KP_AREA_COUNT,
} kp_area;

// All zero is a point with no abilities.
typedef struct kp_profile {
  float radius;
  float height;       // Of the whole capsule, both caps included.
  float step;         // The highest ledge that it walks up.
  float slope;        // The steepest ground that it stands on, in radians.
  float margin;       // A gap is passable only if it is wider than 2 x radius + margin.
  uint32_t abilities; // A set of kp_ability.
  // What a metre in each area costs. 0 stands for 1, and INFINITY keeps the body out.
  float costs[KP_AREA_COUNT];
} kp_profile;

// A person: radius 0.35, height 1.8, step 0.35, slope 45 degrees, margin 0.01, no abilities.
KP_API kp_profile kp_profile_defaults(void);

// KP_MISUSE, naming the field, unless every field is in its range.
KP_API kp_status kp_profile_check(const kp_profile *profile, kp_error *error);

// What a metre in an area costs this body: INFINITY where it may not go, such as water for one
// that neither swims nor flies.
KP_API float kp_profile_cost(const kp_profile *profile, kp_area area);

// "ground", "road" and so on; NULL for a value that is no area.
KP_API const char *kp_area_name(kp_area area);

#endif
