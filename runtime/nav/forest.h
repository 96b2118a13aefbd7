// A union-find forest: an array that gives each member's parent, where a root is its own.
#ifndef KP_NAV_FOREST_H
#define KP_NAV_FOREST_H

#include <stdint.h>

static inline uint32_t kp_forest_root(uint32_t *parents, uint32_t member) {
  while (parents[member] != member) member = parents[member] = parents[parents[member]];
  return member;
}

// Gives the root of both, which is the lower of their roots.
static inline uint32_t kp_forest_join(uint32_t *parents, uint32_t first, uint32_t second) {
  first = kp_forest_root(parents, first);
  second = kp_forest_root(parents, second);
  uint32_t root = first < second ? first : second;
  parents[first] = parents[second] = root;
  return root;
}

#endif
