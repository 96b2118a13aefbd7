// What steering remembers between calls.
#ifndef KP_CHARACTER_STEERING_CROWD_H
#define KP_CHARACTER_STEERING_CROWD_H

#include "base/context.h"

// Frees it, if a character has ever been steered.
void kp_crowd_destroy(kp_world *world);

#endif
