#include "nav/lattice/visits.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64, MOST_PAGES = 1 << 21 }; // A gigabyte.

static bool grow(kp_visits *visits) {
  size_t capacity = visits->capacity ? 2 * visits->capacity : FIRST_CAPACITY;
  if (capacity > MOST_PAGES) return false;
  uint64_t *seen = realloc(visits->seen, capacity * sizeof *seen);
  if (seen) visits->seen = seen;
  uint32_t *blocks = realloc(visits->blocks, capacity * sizeof *blocks);
  if (blocks) visits->blocks = blocks;
  uint64_t *words = realloc(visits->words, capacity * 64 * sizeof *words);
  if (words) visits->words = words;
  if (!seen || !blocks || !words) return false;
  visits->capacity = capacity;
  return true;
}

bool kp_visits_make(kp_visits *visits, uint32_t block_count) {
  *visits = (kp_visits){.directory = calloc(block_count, sizeof(uint32_t)), .count = 1};
  if (!visits->directory || !grow(visits)) return false;
  visits->seen[0] = 0;
  return true;
}

void kp_visits_clear(kp_visits *visits) {
  for (uint32_t page = 1; page < visits->count; page++) visits->directory[visits->blocks[page]] = 0;
  visits->count = 1;
  visits->exhausted = false;
}

void kp_visits_free(kp_visits *visits) {
  free(visits->directory);
  free(visits->seen);
  free(visits->blocks);
  free(visits->words);
}

uint32_t kp_visits_add_page(kp_visits *visits, uint32_t block) {
  if (visits->count == visits->capacity && !grow(visits)) {
    visits->exhausted = true;
    return 0;
  }
  uint32_t page = visits->count++;
  visits->seen[page] = 0;
  visits->blocks[page] = block;
  visits->directory[block] = page;
  return page;
}
