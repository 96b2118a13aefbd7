// A binary min-heap, for searches whose costs vary too widely for buckets.
#ifndef KP_NAV_HEAP_H
#define KP_NAV_HEAP_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

typedef struct kp_heap_entry {
  double key;
  float tie; // Between equal keys, the lower comes first.
  uint32_t value;
} kp_heap_entry;

static inline bool kp_heap_precedes(kp_heap_entry a, kp_heap_entry b) {
  return (a.key < b.key) | ((a.key == b.key) & (a.tie < b.tie));
}

static inline void kp_heap_raise(kp_heap_entry *entries, int hole, kp_heap_entry entry) {
  while (hole > 0 && kp_heap_precedes(entry, entries[(hole - 1) / 2])) {
    entries[hole] = entries[(hole - 1) / 2];
    hole = (hole - 1) / 2;
  }
  entries[hole] = entry;
}

// A heap is a growable array.
static inline void kp_heap_add(kp_heap_entry **heap, kp_heap_entry entry) {
  int hole = (int)arraddnindex(*heap, 1);
  kp_heap_raise(*heap, hole, entry);
}

// Sinks the hole to a leaf before filling it, which leaves no branch to mispredict on the way.
static inline kp_heap_entry kp_heap_take(kp_heap_entry *heap) {
  kp_heap_entry first = heap[0];
  kp_heap_entry last = arrpop(heap);
  int count = kp_array_count(heap);
  int hole = 0;
  for (int child = 1; child < count; child = 2 * hole + 1) {
    child += kp_heap_precedes(heap[child + 1], heap[child]) & (child + 1 < count);
    heap[hole] = heap[child];
    hole = child;
  }
  kp_heap_raise(heap, hole, last);
  return first;
}

#endif
