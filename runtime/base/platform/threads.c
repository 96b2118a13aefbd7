#include "base/platform/threads.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/platform/clock.h"

// The loops of one step follow each other sooner than a sleeping thread wakes, so a worker stays
// alert for this long.
#define ALERT_SECONDS 5e-4

typedef struct worker {
  kp_threads *pool;
  pthread_t thread;
  int index;
} worker;

struct kp_threads {
  pthread_mutex_t lock;
  pthread_cond_t work_came;
  atomic_int unclaimed;  // Whoever lowers this from above 0 owns an item, and may read the job.
  atomic_int unfinished; // The job stays in place until this is 0.
  atomic_bool stopping;
  kp_job *job;
  void *context;
  int item_count;
  int worker_count;
  worker workers[];
};

static void take_items(kp_threads *pool, int thread) {
  int left = atomic_load(&pool->unclaimed);
  while (left > 0) {
    if (!atomic_compare_exchange_weak(&pool->unclaimed, &left, left - 1)) continue;
    pool->job(pool->context, pool->item_count - left, thread);
    atomic_fetch_sub(&pool->unfinished, 1);
    left = atomic_load(&pool->unclaimed);
  }
}

static bool is_needed(kp_threads *pool) {
  return atomic_load(&pool->unclaimed) > 0 || atomic_load(&pool->stopping);
}

static void wait_until_needed(kp_threads *pool) {
  double deadline = kp_clock_seconds() + ALERT_SECONDS;
  while (kp_clock_seconds() < deadline) {
    if (is_needed(pool)) return;
    sched_yield();
  }
  pthread_mutex_lock(&pool->lock);
  while (!is_needed(pool)) pthread_cond_wait(&pool->work_came, &pool->lock);
  pthread_mutex_unlock(&pool->lock);
}

static void *serve(void *argument) {
  worker *self = argument;
  while (!atomic_load(&self->pool->stopping)) {
    take_items(self->pool, self->index);
    wait_until_needed(self->pool);
  }
  return NULL;
}

static void wake_workers(kp_threads *pool) {
  pthread_mutex_lock(&pool->lock);
  pthread_cond_broadcast(&pool->work_came);
  pthread_mutex_unlock(&pool->lock);
}

// Workers start with every signal blocked, so that the host's handlers run on its own threads.
static void start_workers(kp_threads *pool, int count) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  for (; pool->worker_count < count; pool->worker_count++) {
    worker *next = &pool->workers[pool->worker_count];
    *next = (worker){.pool = pool, .index = pool->worker_count + 1};
    if (pthread_create(&next->thread, NULL, serve, next) != 0) break;
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

kp_status kp_threads_create(int count, kp_threads **threads, kp_error *error) {
  *threads = NULL;
  if (count <= 1) return KP_OK;
  kp_threads *pool = calloc(1, sizeof *pool + (size_t)(count - 1) * sizeof(worker));
  if (!pool) return kp_out_of_memory(error);
  pthread_mutex_init(&pool->lock, NULL);
  pthread_cond_init(&pool->work_came, NULL);
  start_workers(pool, count - 1);
  int started = pool->worker_count + 1;
  if (started < count) {
    kp_threads_destroy(pool);
    return kp_fail(error, "threads", "the system gave only %d of %d threads", started, count);
  }
  *threads = pool;
  return KP_OK;
}

void kp_threads_destroy(kp_threads *threads) {
  if (!threads) return;
  atomic_store(&threads->stopping, true);
  wake_workers(threads);
  for (int i = 0; i < threads->worker_count; i++) pthread_join(threads->workers[i].thread, NULL);
  pthread_cond_destroy(&threads->work_came);
  pthread_mutex_destroy(&threads->lock);
  free(threads);
}

void kp_threads_run(kp_threads *threads, int count, kp_job *job, void *context) {
  if (!threads || count < 2) {
    for (int item = 0; item < count; item++) job(context, item, 0);
    return;
  }
  threads->job = job;
  threads->context = context;
  threads->item_count = count;
  atomic_store(&threads->unfinished, count);
  atomic_store(&threads->unclaimed, count);
  wake_workers(threads);
  take_items(threads, 0);
  while (atomic_load(&threads->unfinished) > 0) sched_yield();
}
