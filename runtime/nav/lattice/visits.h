// One word for each node that a search has reached. Nodes come in pages of neighbours, taken as
// they are first touched, so memory and the cost of clearing follow the search and not the map.
#ifndef KP_NAV_LATTICE_VISITS_H
#define KP_NAV_LATTICE_VISITS_H

#include <stdbool.h>
#include <stdint.h>

#define KP_UNVISITED UINT64_MAX

// A block of the map, which has one page, and a node within it.
typedef struct kp_visit_key {
  uint32_t block, node;
} kp_visit_key;

typedef struct kp_visits {
  uint32_t *directory; // The first word of each block's page. The page at 0 stays empty.
  uint32_t *blocks;    // The block of each page.
  uint64_t *words;
  uint32_t page_size, count, capacity;
  bool exhausted; // Memory ran out, so a write was lost.
} kp_visits;

// The page size is a multiple of 16.
bool kp_visits_make(kp_visits *visits, uint32_t block_count, uint32_t page_size);
void kp_visits_clear(kp_visits *visits);
void kp_visits_free(kp_visits *visits);

// Gives its first word, or 0 if memory has run out.
uint32_t kp_visits_add_page(kp_visits *visits, uint32_t block);

static inline uint64_t kp_visits_read(const kp_visits *visits, kp_visit_key key) {
  return visits->words[visits->directory[key.block] + key.node];
}

static inline void kp_visits_write(kp_visits *visits, kp_visit_key key, uint64_t word) {
  uint32_t page = visits->directory[key.block];
  if (!page) page = kp_visits_add_page(visits, key.block);
  if (page) visits->words[page + key.node] = word;
}

// Writes a word if it is lower than the node's in more than the `ignored` low bits.
static inline bool kp_visits_improve(kp_visits *visits, kp_visit_key key, uint64_t word,
                                     uint64_t ignored) {
  if ((word | ignored) >= kp_visits_read(visits, key)) return false;
  kp_visits_write(visits, key, word);
  return true;
}

#endif
