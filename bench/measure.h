// Timing for benchmarks in C and C++. Machines are noisy, so a result is a ratio between two
// contenders, each taken as the median of runs that alternate with the other's.
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif
#include "base/platform/clock.h"
#ifdef __cplusplus
}
#endif

#define BENCH_RUNS 5

// One run. It returns the seconds that its measured part took, so that set-up is left out.
typedef double bench_run(void *scene);

typedef struct bench_times {
  double ours, peer;
} bench_times;

static inline int bench_compare_times(const void *first, const void *second) {
  double a = *(const double *)first;
  double b = *(const double *)second;
  return (a > b) - (a < b);
}

static inline double bench_median(double *values, int count) {
  qsort(values, (size_t)count, sizeof *values, bench_compare_times);
  return values[count / 2];
}

// KIPUP_BENCH_RUNS=1 gives a rough figure sooner, for tuning.
static inline int bench_run_count(void) {
  const char *text = getenv("KIPUP_BENCH_RUNS");
  long count = text ? strtol(text, NULL, 10) : BENCH_RUNS;
  return count >= 1 && count <= 99 ? (int)count : BENCH_RUNS;
}

static inline bench_times bench_alternate(bench_run *ours, bench_run *peer, void *scene) {
  double our_times[99];
  double peer_times[99];
  int count = bench_run_count();
  for (int run = 0; run < count; run++) {
    our_times[run] = ours(scene);
    peer_times[run] = peer(scene);
  }
  bench_times times = {bench_median(our_times, count), bench_median(peer_times, count)};
  return times;
}

// Prints one line, and returns the ratio. `scale` turns a run's seconds into `unit`: 1e9 / queries,
// for "ns".
static inline double bench_report(const char *scene, const char *peer, bench_times times,
                                  double scale, const char *unit) {
  printf("%-28s kipup %9.3f %s   %s %9.3f %s   %6.2f times as fast\n", scene, times.ours * scale,
         unit, peer, times.peer * scale, unit, times.peer / times.ours);
  fflush(stdout);
  return times.peer / times.ours;
}

typedef enum bench_side { BENCH_AT_LEAST, BENCH_AT_MOST } bench_side;

// ./dev bench gathers these lines into its summary. measure.lua prints the same.
static inline void bench_target(const char *scene, const char *measure, double figure,
                                bench_side side, double limit) {
  int holds = side == BENCH_AT_LEAST ? figure >= limit : figure <= limit;
  printf("  target %-6s %9.4g, at %-5s %-5.4g %s: %s\n", holds ? "holds" : "MISSED", figure,
         side == BENCH_AT_LEAST ? "least" : "most", limit, scene, measure);
  fflush(stdout);
}

#endif
