#include "base/error.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/vector.h"

void kp_describe_error(kp_error *error, const char *code, const char *format, ...) {
  if (!error) return;
  va_list arguments;
  va_start(arguments, format);
  error->code = code;
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

// The comparisons here are written so that NaN fails them.
kp_status kp_check_range(const char *name, float value, float least, float most, kp_error *error) {
  if (value >= least && value <= most) return KP_OK;
  return kp_misuse(error, "%s must be from %g to %g, got %g", name, least, most, value);
}

kp_status kp_check_positive(const char *name, float value, kp_error *error) {
  if (value > 0 && value <= KP_MAX_MAGNITUDE) return KP_OK;
  return kp_misuse(error, "%s must be above 0 and at most %g, got %g", name, KP_MAX_MAGNITUDE,
                   value);
}

kp_status kp_check_not_negative(const char *name, float value, kp_error *error) {
  return kp_check_range(name, value, 0, KP_MAX_MAGNITUDE, error);
}

kp_status kp_check_vector(const char *name, kp_vec3 value, kp_error *error) {
  if (kp_is_in_range(value)) return KP_OK;
  return kp_misuse(error, "%s must be finite and within %g, got (%g, %g, %g)", name,
                   KP_MAX_MAGNITUDE, value.x, value.y, value.z);
}

kp_status kp_check_direction(const char *name, kp_vec3 value, kp_error *error) {
  KP_TRY(kp_check_vector(name, value, error));
  if (value.x != 0 || value.y != 0 || value.z != 0) return KP_OK;
  return kp_misuse(error, "%s must be a direction, got (0, 0, 0)", name);
}

kp_status kp_check_rotation(const char *name, kp_quat value, kp_error *error) {
  if (fabsf(kp_quat_dot(value, value) - 1) < 0.002F) return KP_OK;
  return kp_misuse(error, "%s must be a unit quaternion, got (%g, %g, %g, %g)", name, value.x,
                   value.y, value.z, value.w);
}
