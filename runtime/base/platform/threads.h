// A pool of worker threads that share out the items of a loop.
#ifndef KP_BASE_PLATFORM_THREADS_H
#define KP_BASE_PLATFORM_THREADS_H

#include "kipup/base/status.h"

typedef struct kp_threads kp_threads;

// `thread` is 0 for the caller's own, and no two calls with the same one overlap.
typedef void kp_job(void *context, int item, int thread);

// `count` includes the caller's thread. A count of 1 gives NULL, which the other functions take.
kp_status kp_threads_create(int count, kp_threads **threads, kp_error *error);
void kp_threads_destroy(kp_threads *threads);

// Calls `job` once for each item from 0 to count - 1, in any order, and returns when all are done.
// An item goes to the same thread from loop to loop, unless another is idle sooner.
void kp_threads_run(kp_threads *threads, int count, kp_job *job, void *context);

#endif
