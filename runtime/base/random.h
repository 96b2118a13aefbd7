// Seeded random numbers: SplitMix64. Its whole state is one word, so a stream is easy to save.
#ifndef KP_BASE_RANDOM_H
#define KP_BASE_RANDOM_H

#include <stdint.h>

typedef struct kp_random {
  uint64_t state; // Any value is a good seed.
} kp_random;

static inline uint64_t kp_random_next(kp_random *random) {
  random->state += 0x9E3779B97F4A7C15U;
  uint64_t mixed = random->state;
  mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
  mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
  return mixed ^ (mixed >> 31);
}

// From 0 up to, but never, 1.
static inline double kp_random_fraction(kp_random *random) {
  return (double)(kp_random_next(random) >> 11) * 0x1p-53;
}

static inline float kp_random_between(kp_random *random, float least, float most) {
  return least + (float)((most - least) * kp_random_fraction(random));
}

// From 0 to count - 1.
static inline uint32_t kp_random_below(kp_random *random, uint32_t count) {
  return (uint32_t)(((kp_random_next(random) >> 32) * count) >> 32);
}

#endif
