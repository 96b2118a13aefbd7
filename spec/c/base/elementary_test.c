// libm is the independent method.
#include "base/elementary.h"
#include "base/random.h"
#include "support/test.h"

typedef double function(double);

static void compare(function *ours, function *libm, double least, double most) {
  kp_random random = {1};
  for (int sample = 0; sample < 20000; sample++) {
    double x = least + (most - least) * kp_random_fraction(&random);
    assert_near(ours(x), libm(x), 4 * DBL_EPSILON * fabs(libm(x)));
  }
}

static void agrees_with_libm(void **state UNUSED) {
  compare(kp_sin, sin, -7, 7);
  compare(kp_sin, sin, -1e6, 1e6);
  compare(kp_cos, cos, -1000, 1000);
  compare(kp_tan, tan, -7, 7);
  compare(kp_asin, asin, -1, 1);
  compare(kp_acos, acos, -1, 1);
  compare(kp_exp, exp, -700, 700);
  compare(kp_log, log, 0, 3);
  compare(kp_log, log, 0, 1e300);
}

static void atan2_agrees_in_every_quadrant_and_on_every_axis(void **state UNUSED) {
  const double values[] = {-INFINITY, -1e300, -3, -1, -0.4, -0.0, 0, 1e-300, 0.13, 1, 2, INFINITY};
  for (int y = 0; y < 12; y++) {
    for (int x = 0; x < 12; x++) {
      assert_near(kp_atan2(values[y], values[x]), atan2(values[y], values[x]), 4 * DBL_EPSILON);
    }
  }
}

static void keeps_the_special_values(void **state UNUSED) {
  assert_true(kp_sin(0) == 0 && kp_cos(0) == 1 && kp_exp(0) == 1 && kp_log(1) == 0);
  assert_true(isnan(kp_sin(INFINITY)) && isnan(kp_acos(2)) && isnan(kp_log(-1)));
  assert_true(kp_exp(1e9) == INFINITY && kp_exp(-1e9) == 0 && kp_log(0) == -INFINITY);
  assert_true(fabs(kp_sin(1e300)) <= 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(agrees_with_libm),
      cmocka_unit_test(atan2_agrees_in_every_quadrant_and_on_every_axis),
      cmocka_unit_test(keeps_the_special_values),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
