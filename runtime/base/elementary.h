// Elementary functions that give the same bits everywhere, which libm's do not. They use only the
// operations that IEEE 754 rounds exactly, and are good to a few units in the last place.
#ifndef KP_BASE_ELEMENTARY_H
#define KP_BASE_ELEMENTARY_H

double kp_sin(double angle);
double kp_cos(double angle);
double kp_tan(double angle);
double kp_asin(double sine);
double kp_acos(double cosine);
double kp_atan2(double y, double x);
double kp_exp(double exponent);
double kp_log(double value);

static inline float kp_sinf(float angle) { return (float)kp_sin(angle); }
static inline float kp_cosf(float angle) { return (float)kp_cos(angle); }
static inline float kp_atan2f(float y, float x) { return (float)kp_atan2(y, x); }

#endif
