// Moving AI's maps and scenario files, from the folder that KIPUP_DATA names.
#ifndef BENCH_SCENARIOS_H
#define BENCH_SCENARIOS_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "kipup/nav/cells.h"
#include "kipup/nav/path.h"
#include "measure.h"

typedef struct scenario {
  kp_cell from, to;
  double length;
} scenario;

static inline void require(bool holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "%s\n", what);
  exit(1);
}

// A growable array, which ends with a zero byte.
static inline char *read_data(const char *folder, const char *name, const char *ending) {
  const char *data = getenv("KIPUP_DATA");
  if (!data) {
    puts("skipped: set KIPUP_DATA to the folder that holds the public maps");
    exit(0);
  }
  char path[1024];
  snprintf(path, sizeof path, "%s/%s/%s%s", data, folder, name, ending);
  FILE *file = fopen(path, "rb");
  if (!file) perror(path);
  require(file, "the data is missing");
  char *text = NULL;
  for (int letter; (letter = getc(file)) != EOF;) arrput(text, (char)letter);
  fclose(file);
  arrput(text, 0);
  return text;
}

// Keeps `count` of them, evenly spaced, since the files run from short to long. 0 keeps all.
static inline void sample_scenarios(scenario **all, int count) {
  int total = kp_array_count(*all);
  if (count <= 0 || count >= total) return;
  for (int i = 0; i < count; i++) (*all)[i] = (*all)[(2 * i + 1) * total / (2 * count)];
  arrsetlen(*all, count);
}

static inline void find_path(kp_space *space, const scenario *wanted, bool smooth, kp_path *path) {
  kp_path_request request = {.smooth = smooth, .cache = KP_CACHE_OFF};
  kp_cells_center(space, wanted->from, &request.from, NULL);
  kp_cells_center(space, wanted->to, &request.to, NULL);
  require(kp_space_find_path(space, &request, path, NULL) == KP_OK, "kipup found no path");
}

static inline void check_length(const kp_path *path, const scenario *wanted) {
  require(fabs(path->length - wanted->length) < 0.006, "kipup found a wrong length");
}

#endif
