#include <pthread.h>
#include <signal.h>

#include "base/platform/clock.h"
#include "base/platform/timer.h"
#include "support/test.h"

enum { HOSTS = 3, PERIODS = 5 };

typedef struct host {
  pthread_t thread, self;
  volatile sig_atomic_t periods, strays;
} host;

static void count_period(void *context) {
  host *owner = context;
  owner->periods++;
  owner->strays += !pthread_equal(owner->self, pthread_self());
}

// ThreadSanitizer holds a signal back until the next call into the C library, here the clock.
static void *spin_under_timers(void *context) {
  host *owner = context;
  owner->self = pthread_self();
  double deadline = kp_clock_seconds() + 60;
  for (int round = 1; round <= PERIODS; round++) {
    kp_timer *timer = NULL;
    if (kp_timer_start(0.001, count_period, owner, &timer, NULL) != KP_OK) break;
    while (owner->periods < round && kp_clock_seconds() < deadline) continue;
    kp_timer_stop(timer);
  }
  return NULL;
}

static void a_timer_interrupts_only_the_thread_that_started_it(void **state UNUSED) {
  host hosts[HOSTS] = {0};
  for (int i = 0; i < HOSTS; i++)
    assert_int_equal(pthread_create(&hosts[i].thread, NULL, spin_under_timers, &hosts[i]), 0);
  for (int i = 0; i < HOSTS; i++) pthread_join(hosts[i].thread, NULL);
  for (int i = 0; i < HOSTS; i++) {
    assert_true(hosts[i].periods >= PERIODS);
    assert_int_equal(hosts[i].strays, 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_timer_interrupts_only_the_thread_that_started_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
