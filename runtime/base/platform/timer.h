// A timer that interrupts the thread that started it, for limits on running time. It counts that
// thread's processor time, so a paused or sleeping process does not use it up.
#ifndef KP_BASE_PLATFORM_TIMER_H
#define KP_BASE_PLATFORM_TIMER_H

#include "kipup/base/status.h"

typedef struct kp_timer kp_timer;

// Runs in a signal handler, so it may do little more than set flags.
typedef void kp_timer_callback(void *context);

// Calls back every `seconds`. Takes over SIGVTALRM. Fails with "unsupported" outside Linux.
kp_status kp_timer_start(double seconds, kp_timer_callback *callback, void *context,
                         kp_timer **timer, kp_error *error);

// Stops and frees the timer, on the thread that started it. Takes NULL.
void kp_timer_stop(kp_timer *timer);

#endif
