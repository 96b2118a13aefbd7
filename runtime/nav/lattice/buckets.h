// A bucket queue (Dial, 1969) for searches whose estimates never fall: constant time to add or
// take.
//
// A bucket is a stack, which favours the deepest of equally good nodes. Its nodes are not sorted,
// so a search expands a node again if it finds a better way to it, and ends only when the front
// bucket cannot beat its best path.
#ifndef KP_NAV_LATTICE_BUCKETS_H
#define KP_NAV_LATTICE_BUCKETS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

typedef struct kp_open_node {
  uint64_t word; // What the search will write for the node, unless it has found better.
  uint32_t place;
  uint32_t next;
} kp_open_node;

typedef struct kp_buckets {
  kp_open_node *nodes; // The first is unused, so that 0 ends a list.
  uint32_t *heads;     // A ring.
  uint64_t *occupied;  // A bit for each head.
  uint32_t mask, first_free, count;
  uint64_t front;
} kp_buckets;

// No node is ever added more than `span` buckets past the front.
bool kp_buckets_make(kp_buckets *buckets, uint32_t span);
void kp_buckets_clear(kp_buckets *buckets, uint64_t front);
void kp_buckets_free(kp_buckets *buckets);

static inline void kp_buckets_add(kp_buckets *buckets, uint64_t bucket, uint32_t place,
                                  uint64_t word) {
  uint32_t index = buckets->first_free;
  if (index) {
    buckets->first_free = buckets->nodes[index].next;
  } else {
    index = (uint32_t)arraddnindex(buckets->nodes, 1);
  }
  uint32_t slot = bucket & buckets->mask;
  buckets->nodes[index] = (kp_open_node){word, place, buckets->heads[slot]};
  buckets->heads[slot] = index;
  buckets->occupied[slot >> 6] |= (uint64_t)1 << (slot & 63);
  buckets->count++;
}

// Moves the front on to the first node, and takes it. The queue must not be empty.
static inline kp_open_node kp_buckets_take(kp_buckets *buckets) {
  uint32_t slot = buckets->front & buckets->mask;
  uint64_t ahead = buckets->occupied[slot >> 6] >> (slot & 63);
  while (!ahead) {
    buckets->front = (buckets->front | 63) + 1;
    ahead = buckets->occupied[(buckets->front & buckets->mask) >> 6];
  }
  buckets->front += __builtin_ctzll(ahead);
  slot = buckets->front & buckets->mask;
  uint32_t index = buckets->heads[slot];
  kp_open_node node = buckets->nodes[index];
  buckets->heads[slot] = node.next;
  buckets->occupied[slot >> 6] ^= (uint64_t)(node.next == 0) << (slot & 63);
  buckets->nodes[index].next = buckets->first_free;
  buckets->first_free = index;
  buckets->count--;
  return node;
}

#endif
