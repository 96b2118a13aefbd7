// The open list of the plain A* that grid and voxel searches are measured against: a binary heap
// with decrease-key, ties broken towards the goal, and nothing cleared between queries.
#ifndef BENCH_PLAIN_ASTAR_H
#define BENCH_PLAIN_ASTAR_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

// Whole costs, so that equally good nodes tie exactly.
enum { PLAIN_STRAIGHT = 10864, PLAIN_DIAGONAL = 15364, PLAIN_CORNER = 18817 };

typedef struct plain_node {
  uint32_t query, cost, parent;
  int heap_index; // -1 once it is expanded.
} plain_node;

typedef struct plain_entry {
  uint64_t key; // The estimate, above what is left of it.
  uint32_t node;
} plain_entry;

typedef struct plain_search {
  plain_node *nodes;
  plain_entry *heap;
  int count;
  uint32_t query;
} plain_search;

static inline plain_search plain_make(size_t node_count) {
  return (plain_search){calloc(node_count, sizeof(plain_node)),
                        calloc(node_count, sizeof(plain_entry)), 0, 0};
}

static inline void plain_free(plain_search *search) {
  free(search->nodes);
  free(search->heap);
}

static inline void plain_begin(plain_search *search) {
  search->query++;
  search->count = 0;
}

static inline void plain_put(plain_search *search, int index, plain_entry entry) {
  search->heap[index] = entry;
  search->nodes[entry.node].heap_index = index;
}

static inline bool plain_improves(const plain_search *search, uint32_t node, uint32_t cost) {
  const plain_node *known = &search->nodes[node];
  return known->query != search->query || (cost < known->cost && known->heap_index >= 0);
}

static inline void plain_open(plain_search *search, uint32_t node, uint32_t parent, uint32_t cost,
                              uint32_t guess) {
  plain_node *known = &search->nodes[node];
  int index = known->query == search->query ? known->heap_index : search->count++;
  *known = (plain_node){search->query, cost, parent, index};
  plain_entry entry = {(uint64_t)(cost + guess) << 32 | guess, node};
  for (; index > 0 && entry.key < search->heap[(index - 1) / 2].key; index = (index - 1) / 2) {
    plain_put(search, index, search->heap[(index - 1) / 2]);
  }
  plain_put(search, index, entry);
}

static inline uint32_t plain_take(plain_search *search) {
  uint32_t first = search->heap[0].node;
  plain_entry last = search->heap[--search->count];
  int index = 0;
  for (int child = 1; child < search->count; index = child, child = 2 * child + 1) {
    if (child + 1 < search->count && search->heap[child + 1].key < search->heap[child].key) child++;
    if (last.key <= search->heap[child].key) break;
    plain_put(search, index, search->heap[child]);
  }
  plain_put(search, index, last);
  search->nodes[first].heap_index = -1;
  return first;
}

#endif
