#include "kipup/base/profile.h"

#include "base/error.h"
#include "base/vector.h"

kp_profile kp_profile_defaults(void) {
  return (kp_profile){
      .radius = 0.35F, .height = 1.8F, .step = 0.35F, .slope = KP_PI / 4, .margin = 0.01F};
}

kp_status kp_profile_check(const kp_profile *profile, kp_error *error) {
  KP_TRY(kp_check_range("radius", profile->radius, 0, 1000, error));
  KP_TRY(kp_check_range("height", profile->height, 0, 1000, error));
  KP_TRY(kp_check_range("step", profile->step, 0, 1000, error));
  KP_TRY(kp_check_range("slope (in radians)", profile->slope, 0, KP_PI / 2, error));
  return kp_check_range("margin", profile->margin, 0, 10, error);
}
