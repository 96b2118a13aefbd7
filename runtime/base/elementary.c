// Each function reduces its argument to a short range, and sums a Taylor series there.
#include "base/elementary.h"

#include <math.h>
#include <stdint.h>

static const double PI = 3.14159265358979323846;

// The high parts end in enough zeros that their products with a count of turns are exact.
static const double HALF_PI_HIGH = 0x1.921fb544p+0;
static const double HALF_PI_MIDDLE = 0x1.0b4611a6p-34;
static const double HALF_PI_LOW = 0x1.3198a2e037073p-69;
static const double LOG_2_HIGH = 0x1.62e42feep-1;
static const double LOG_2_LOW = 0x1.a39ef35793c76p-33;

// Horner's rule, with the constant term first.
static double polynomial(double x, const double *terms, int count) {
  double sum = terms[count - 1];
  for (int term = count - 2; term >= 0; term--) sum = sum * x + terms[term];
  return sum;
}

static double small_sine(double angle) {
  static const double terms[] = {
      -1 / 6.0,        1 / 120.0,        -1 / 5040.0,          1 / 362880.0,
      -1 / 39916800.0, 1 / 6227020800.0, -1 / 1307674368000.0, 1 / 355687428096000.0};
  return angle + angle * angle * angle * polynomial(angle * angle, terms, 8);
}

static double small_cosine(double angle) {
  static const double terms[] = {
      -1 / 2.0,       1 / 24.0,        -1 / 720.0,         1 / 40320.0,
      -1 / 3628800.0, 1 / 479001600.0, -1 / 87178291200.0, 1 / 20922789888000.0};
  return 1 + angle * angle * polynomial(angle * angle, terms, 8);
}

// sin(angle + quarters x pi / 2), by Cody and Waite's reduction. That is exact up to a million
// radians; past there the error is that of the angle's own last bit.
static double shifted_sine(double angle, int quarters) {
  if (!isfinite(angle)) return NAN;
  if (fabs(angle) > 1e6) angle = fmod(angle, 2 * PI);
  int turns = (int)(angle * (2 / PI) + (angle < 0 ? -0.5 : 0.5));
  double rest = angle - turns * HALF_PI_HIGH - turns * HALF_PI_MIDDLE - turns * HALF_PI_LOW;
  unsigned quadrant = (unsigned)(turns + quarters);
  double value = quadrant & 1 ? small_cosine(rest) : small_sine(rest);
  return quadrant & 2 ? -value : value;
}

double kp_sin(double angle) { return shifted_sine(angle, 0); }

double kp_cos(double angle) { return shifted_sine(angle, 1); }

double kp_tan(double angle) { return kp_sin(angle) / kp_cos(angle); }

// For a ratio from 0 to 1: the angle of the nearest quarter, plus a series for the remainder.
static double unit_arctangent(double ratio) {
  static const double quarters[] = {0, 0.24497866312686415417, 0.46364760900080611621,
                                    0.64350110879328438680, 0.78539816339744830962};
  static const double terms[] = {-1 / 3.0,  1 / 5.0,  -1 / 7.0,  1 / 9.0,
                                 -1 / 11.0, 1 / 13.0, -1 / 15.0, 1 / 17.0};
  int quarter = (int)(ratio * 8 + 1) / 2;
  double nearest = quarter * 0.25;
  double rest = (ratio - nearest) / (1 + ratio * nearest);
  return quarters[quarter] + (rest + rest * rest * rest * polynomial(rest * rest, terms, 8));
}

static double first_quadrant_angle(double rise, double run) {
  if (rise == run) return rise == 0 ? 0 : PI / 4;
  return rise < run ? unit_arctangent(rise / run) : PI / 2 - unit_arctangent(run / rise);
}

double kp_atan2(double y, double x) {
  if (isnan(x) || isnan(y)) return NAN;
  double angle = first_quadrant_angle(fabs(y), fabs(x));
  return copysign(signbit(x) ? PI - angle : angle, y);
}

double kp_asin(double sine) { return kp_atan2(sine, sqrt((1 - sine) * (1 + sine))); }

double kp_acos(double cosine) { return kp_atan2(sqrt((1 - cosine) * (1 + cosine)), cosine); }

double kp_exp(double exponent) {
  static const double terms[] = {1 / 2.0,       1 / 6.0,        1 / 24.0,        1 / 120.0,
                                 1 / 720.0,     1 / 5040.0,     1 / 40320.0,     1 / 362880.0,
                                 1 / 3628800.0, 1 / 39916800.0, 1 / 479001600.0, 1 / 6227020800.0};
  if (isnan(exponent)) return NAN;
  if (fabs(exponent) > 750) return exponent > 0 ? INFINITY : 0;
  int doublings = (int)(exponent / LOG_2_HIGH + (exponent < 0 ? -0.5 : 0.5));
  double rest = exponent - doublings * LOG_2_HIGH - doublings * LOG_2_LOW;
  return ldexp(1 + (rest + rest * rest * polynomial(rest, terms, 12)), doublings);
}

// log(m) = 2 artanh((m - 1) / (m + 1)), which converges quickly for m near 1.
double kp_log(double value) {
  static const double terms[] = {1 / 3.0,  1 / 5.0,  1 / 7.0,  1 / 9.0,  1 / 11.0,
                                 1 / 13.0, 1 / 15.0, 1 / 17.0, 1 / 19.0, 1 / 21.0};
  if (isnan(value) || value < 0) return NAN;
  if (value == 0) return -INFINITY;
  if (isinf(value)) return value;
  int doublings = 0;
  double mantissa = frexp(value, &doublings);
  if (mantissa < 0.70710678118654752) {
    mantissa *= 2;
    doublings--;
  }
  double ratio = (mantissa - 1) / (mantissa + 1);
  double series = ratio + ratio * ratio * ratio * polynomial(ratio * ratio, terms, 10);
  return doublings * LOG_2_HIGH + (2 * series + doublings * LOG_2_LOW);
}
