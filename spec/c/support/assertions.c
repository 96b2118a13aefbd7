#include "support/test.h"

void check_near(double actual, double expected, double tolerance, const char *file, int line) {
  if (fabs(actual - expected) <= tolerance) return;
  print_error("got %.17g, expected %.17g within %g\n", actual, expected, tolerance);
  _fail(file, line);
}

void check_near_vector(kp_vec3 actual, kp_vec3 expected, double tolerance, const char *file,
                       int line) {
  if (kp_distance(actual, expected) <= tolerance) return;
  print_error("got (%g, %g, %g), expected (%g, %g, %g) within %g\n", actual.x, actual.y, actual.z,
              expected.x, expected.y, expected.z, tolerance);
  _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
  if (strstr(text, part)) return;
  print_error("got \"%s\", expected it to hold \"%s\"\n", text, part);
  _fail(file, line);
}
