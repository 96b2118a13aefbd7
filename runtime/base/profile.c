#include "kipup/base/profile.h"

#include "base/error.h"
#include "base/vector.h"

kp_profile kp_profile_defaults(void) {
  return (kp_profile){
      .radius = 0.35F, .height = 1.8F, .step = 0.35F, .slope = KP_PI / 4, .margin = 0.01F};
}

static kp_status check_costs(const kp_profile *profile, kp_error *error) {
  for (kp_area area = 0; area < KP_AREA_COUNT; area++) {
    float cost = profile->costs[area];
    bool in_range = cost >= KP_MIN_AREA_COST && cost <= KP_MAX_AREA_COST;
    if (in_range || cost == 0 || cost == INFINITY) continue;
    return kp_misuse(error, "the cost of %s must be from %g to %g, or infinite, but is %g",
                     kp_area_name(area), KP_MIN_AREA_COST, KP_MAX_AREA_COST, cost);
  }
  return KP_OK;
}

kp_status kp_profile_check(const kp_profile *profile, kp_error *error) {
  KP_TRY(kp_check_range("radius", profile->radius, 0, 1000, error));
  KP_TRY(kp_check_range("height", profile->height, 0, 1000, error));
  KP_TRY(kp_check_range("step", profile->step, 0, 1000, error));
  KP_TRY(kp_check_range("slope (in radians)", profile->slope, 0, KP_PI / 2, error));
  KP_TRY(kp_check_range("margin", profile->margin, 0, 10, error));
  if (profile->abilities > KP_ALL_ABILITIES) {
    return kp_misuse(error, "abilities has unknown bits: %#x", profile->abilities);
  }
  return check_costs(profile, error);
}

float kp_profile_cost(const kp_profile *profile, kp_area area) {
  bool stays_dry = !(profile->abilities & (KP_ABILITY_SWIM | KP_ABILITY_FLY));
  if ((unsigned)area >= KP_AREA_COUNT || (area == KP_AREA_WATER && stays_dry)) return INFINITY;
  return profile->costs[area] == 0 ? 1 : profile->costs[area];
}

const char *kp_area_name(kp_area area) {
  static const char *const names[KP_AREA_COUNT] = {"ground", "road", "grass", "sand",
                                                   "mud",    "snow", "water", "hazard"};
  return (unsigned)area < KP_AREA_COUNT ? names[area] : NULL;
}
