// The world, and the values that name what lives in it.
//
// A handle is checked on every use: once its object is destroyed it never means a newer one, and
// it means nothing in another world. Zero means none. Compare ids for equality only, because they
// differ from run to run.
#ifndef KIPUP_BASE_HANDLES_H
#define KIPUP_BASE_HANDLES_H

#include <stdint.h>

typedef struct kp_world kp_world;

typedef struct kp_body {
  uint64_t id;
} kp_body;

typedef struct kp_joint {
  uint64_t id;
} kp_joint;

typedef struct kp_character {
  uint64_t id;
} kp_character;

#endif
