// One word for each node that a search has reached. Nodes come in pages of 64 neighbours, taken as
// they are first touched, so memory and the cost of clearing follow the search and not the map.
#ifndef KP_NAV_LATTICE_VISITS_H
#define KP_NAV_LATTICE_VISITS_H

#include <stdbool.h>
#include <stdint.h>

#define KP_UNVISITED UINT64_MAX

typedef struct kp_visits {
  uint32_t *directory; // The page of each block of 64 keys, or 0.
  uint64_t *seen;      // A bit for each node of a page. Page 0 stays empty.
  uint32_t *blocks;    // The block of each page.
  uint64_t *words;
  uint32_t count, capacity;
  bool exhausted; // Memory ran out, so a write was lost.
} kp_visits;

bool kp_visits_make(kp_visits *visits, uint32_t block_count);
void kp_visits_clear(kp_visits *visits);
void kp_visits_free(kp_visits *visits);

// Gives 0 if memory has run out.
uint32_t kp_visits_add_page(kp_visits *visits, uint32_t block);

static inline uint64_t kp_visits_read(const kp_visits *visits, uint32_t key) {
  uint64_t page = visits->directory[key >> 6];
  return visits->seen[page] >> (key & 63) & 1 ? visits->words[page << 6 | (key & 63)]
                                              : KP_UNVISITED;
}

static inline void kp_visits_write(kp_visits *visits, uint32_t key, uint64_t word) {
  uint64_t page = visits->directory[key >> 6];
  if (!page) page = kp_visits_add_page(visits, key >> 6);
  if (!page) return;
  visits->seen[page] |= (uint64_t)1 << (key & 63);
  visits->words[page << 6 | (key & 63)] = word;
}

#endif
