// A bounding-volume hierarchy with four children to a node, and the walks through it. Meshes,
// height fields, compounds and the world's trees of bodies all use it.
#ifndef KP_GEOMETRY_BVH_H
#define KP_GEOMETRY_BVH_H

#include "geometry/axes.h"
#include "geometry/float4.h"

#define KP_MAX_BVH_DEPTH 48

// A child is a later node's index, or ~item for a leaf, or 0 with empty bounds. Node 0 is the root.
typedef struct kp_bvh_node {
  _Alignas(128) kp_bounds4 bounds;
  int32_t children[4];
  int32_t parent; // 4 x node + lane, or -1.

  // In a mesh, the items of child n's own leaves are those from below[n] up to below[n + 1],
  // counted from `first_below`. Elsewhere these are zero.
  int32_t first_below;
  uint8_t below[5];
} kp_bvh_node;

typedef struct kp_bvh {
  kp_bvh_node *nodes;
  int node_count;

  // The array that the items index, if there is one. Walks fetch from it ahead of time.
  const void *items;
  size_t item_size;
} kp_bvh;

// The fourth lanes are unused.
typedef struct kp_bvh_entry {
  kp_float4 lower, upper;
  int item;
} kp_bvh_entry;

static inline kp_bvh_entry kp_bvh_entry_of(kp_bounds bounds, int item) {
  return (kp_bvh_entry){kp_float4_from(bounds.lower), kp_float4_from(bounds.upper), item};
}

static inline int kp_bvh_nodes_needed(int entry_count) { return entry_count + 1; }

// Adds a node with no children, for which there must be room.
int kp_bvh_add_node(kp_bvh *bvh, int parent);

// Builds into the nodes that `bvh` has, by the surface area heuristic, and reorders the entries.
// With a `leaf_size` of 1 a leaf is an entry's item. With 4 it is a run of entries, given as
// 4 x first + count - 1.
void kp_bvh_build(kp_bvh *bvh, kp_bvh_entry *entries, int count, int leaf_size);

// The same into new nodes, which the caller frees. False if there is no memory.
bool kp_bvh_create(kp_bvh *bvh, kp_bvh_entry *entries, int count, int leaf_size);

kp_bounds kp_bvh_node_bounds(const kp_bvh_node *node);

// How much a walk widens its query: enough for a touch, and for rounding at these coordinates.
// With it, what a query finds does not depend on how the tree happens to be arranged.
static inline float kp_walk_allowance(kp_bounds bounds) {
  return 2e-4F + 1e-6F * kp_largest(kp_highest(bounds.upper, kp_negate(bounds.lower)));
}

// A large hierarchy does not fit in the cache. This asks for a child as soon as it is known to be
// needed, so that the waits for siblings overlap. GCC drops the call unless it is inlined.
static inline __attribute__((always_inline)) void kp_bvh_prefetch(const kp_bvh *bvh,
                                                                  int32_t child) {
  uintptr_t node = (uintptr_t)bvh->nodes + (size_t)child * sizeof(kp_bvh_node);
  uintptr_t item = (uintptr_t)bvh->items + (size_t)~child * bvh->item_size;
  uintptr_t start = child >= 0 ? node : item;
  __builtin_prefetch((const void *)start);
  __builtin_prefetch((const void *)(start + 64));
}

// A ray would wait for a child, and then again for one of its leaves. This asks for both at once.
static inline __attribute__((always_inline)) void
kp_bvh_prefetch_below(const kp_bvh *bvh, const kp_bvh_node *node, int lane) {
  if (node->below[lane] == node->below[lane + 1]) return;
  const char *start =
      (const char *)bvh->items + (size_t)(node->first_below + node->below[lane]) * bvh->item_size;
#pragma GCC unroll 10
  for (int line = 0; line < 10; line++)
    __builtin_prefetch(start + 64 * line, 0, 2); // Four packets.
}

// A walk to every leaf that touches a box.
typedef struct kp_bounds_walk {
  kp_bounds4 query;
  kp_bvh bvh;
  int count;
  int32_t stack[3 * KP_MAX_BVH_DEPTH + 4];
} kp_bounds_walk;

static inline void kp_bounds_walk_aim(kp_bounds_walk *walk, kp_bounds bounds) {
  walk->query = kp_bounds4_of(kp_bounds_grown(bounds, kp_walk_allowance(bounds)));
}

static inline void kp_bounds_walk_start(kp_bounds_walk *walk, const kp_bvh *bvh) {
  walk->bvh = *bvh;
  walk->stack[0] = 0;
  walk->count = 1;
}

// The next leaf's item, or -1.
static inline int kp_bounds_walk_next(kp_bounds_walk *walk) {
  int32_t *top = walk->stack + walk->count;
  while (top > walk->stack) {
    int32_t child = *--top;
    while (child >= 0) {
      const kp_bvh_node *node = &walk->bvh.nodes[child];
      unsigned lanes = kp_bounds4_overlap(&node->bounds, &walk->query);
      if (!lanes) break;
      child = node->children[kp_take_lane(&lanes)];
      while (lanes) {
        *top = node->children[kp_take_lane(&lanes)];
        kp_bvh_prefetch(&walk->bvh, *top++);
      }
    }
    if (child >= 0) continue;
    walk->count = (int)(top - walk->stack);
    return ~child;
  }
  return -1;
}

typedef struct kp_walk_stop {
  int32_t child;
  float distance;
} kp_walk_stop;

// A walk that tries nearer leaves first: along the way of a moving box, or outward from a point.
typedef struct kp_ordered_walk {
  kp_float4 entry_origins[3], exit_origins[3], inverses[3];
  kp_int4 entry_sides, exit_sides; // By axis: how many bytes into a kp_bounds4.
  kp_bvh bvh;
  int count;
  kp_walk_stop stack[3 * KP_MAX_BVH_DEPTH + 4];
} kp_ordered_walk;

typedef enum kp_walk_order { KP_WALK_ALONG, KP_WALK_OUTWARD } kp_walk_order;

// The direction is of unit length, or zero for an outward walk.
static inline __attribute__((always_inline)) void
kp_ordered_walk_aim(kp_ordered_walk *walk, kp_bounds start, kp_vec3 direction) {
  float allowance = kp_walk_allowance(start);
  kp_float4 lower = kp_float4_from(start.lower) - allowance;
  kp_float4 upper = kp_float4_from(start.upper) + allowance;
  kp_float4 heading = kp_float4_from(direction);
  kp_int4 backward = heading < 0;
  kp_float4 inverse = 1 / kp_float4_select(backward, kp_float4_min(heading, kp_float4_of(-1e-20F)),
                                           kp_float4_max(heading, kp_float4_of(1e-20F)));
  kp_float4_spread(kp_float4_select(backward, lower, upper), walk->entry_origins);
  kp_float4_spread(kp_float4_select(backward, upper, lower), walk->exit_origins);
  kp_float4_spread(inverse, walk->inverses);
  walk->entry_sides = ((kp_int4){0, 1, 2, 0} + (backward & 3)) * (int)sizeof(kp_float4);
  walk->exit_sides = ((kp_int4){3, 4, 5, 0} - (backward & 3)) * (int)sizeof(kp_float4);
}

static inline void kp_ordered_walk_start(kp_ordered_walk *walk, const kp_bvh *bvh) {
  walk->bvh = *bvh;
  walk->stack[0] = (kp_walk_stop){0, 0};
  walk->count = 1;
}

static inline kp_float4 kp_side_at(const kp_bounds4 *boxes, unsigned offset) {
  return *(const kp_float4 *)((const char *)boxes + offset);
}

static inline kp_float4 kp_entry_gap(const kp_ordered_walk *walk, const kp_bounds4 *boxes,
                                     int axis) {
  return kp_side_at(boxes, walk->entry_sides[axis]) - walk->entry_origins[axis];
}

static inline kp_float4 kp_exit_gap(const kp_ordered_walk *walk, const kp_bounds4 *boxes,
                                    int axis) {
  return kp_side_at(boxes, walk->exit_sides[axis]) - walk->exit_origins[axis];
}

// Distances along a walk are rounded in proportion to their size.
#define KP_WALK_SLACK 1.000004F

// The slab test: which boxes the walk meets within `limit`, and how far along.
static inline unsigned kp_boxes_along(const kp_ordered_walk *walk, const kp_bounds4 *boxes,
                                      float limit, kp_float4 *distances) {
  const kp_float4 *inverses = walk->inverses;
  kp_float4 entry =
      kp_float4_max(kp_float4_max(kp_entry_gap(walk, boxes, 0) * inverses[0], kp_float4_of(0)),
                    kp_float4_max(kp_entry_gap(walk, boxes, 1) * inverses[1],
                                  kp_entry_gap(walk, boxes, 2) * inverses[2]));
  kp_float4 leave =
      kp_float4_min(kp_float4_min(kp_exit_gap(walk, boxes, 0) * inverses[0], kp_float4_of(limit)),
                    kp_float4_min(kp_exit_gap(walk, boxes, 1) * inverses[1],
                                  kp_exit_gap(walk, boxes, 2) * inverses[2]));
  *distances = entry;
  return kp_int4_signs(entry <= leave * KP_WALK_SLACK);
}

// Which boxes are within `limit` of the walk's start, and the squares of their distances.
static inline unsigned kp_boxes_around(const kp_ordered_walk *walk, const kp_bounds4 *boxes,
                                       float limit, kp_float4 *squares) {
  *squares = kp_float4_of(0);
  for (int axis = 0; axis < 3; axis++) {
    kp_float4 gap = kp_float4_max(kp_entry_gap(walk, boxes, axis), -kp_exit_gap(walk, boxes, axis));
    gap = kp_float4_max(gap, kp_float4_of(0));
    *squares += gap * gap;
  }
  return kp_int4_signs(*squares <= kp_float4_of(limit * limit * KP_WALK_SLACK));
}

// Stacks all but the nearest of a node's `lanes`, the farthest deepest, and gives the nearest.
static inline int32_t kp_take_nearest(const kp_bvh *bvh, const kp_bvh_node *node, unsigned lanes,
                                      kp_float4 distances, kp_walk_stop **top) {
  int nearest = kp_take_lane(&lanes);
  kp_bvh_prefetch(bvh, node->children[nearest]);
  kp_walk_stop *bottom = *top;
  while (lanes) {
    int lane = kp_take_lane(&lanes);
    int farther = distances[lane] < distances[nearest] ? nearest : lane;
    nearest ^= lane ^ farther;
    kp_bvh_prefetch(bvh, node->children[lane]);
    kp_walk_stop *place = (*top)++;
    for (; place > bottom && place[-1].distance < distances[farther]; place--) *place = place[-1];
    *place = (kp_walk_stop){node->children[farther], distances[farther]};
  }
  kp_bvh_prefetch_below(bvh, node, nearest);
  return node->children[nearest];
}

// The item of the next leaf within `limit`, or -1. The limit may shrink from call to call.
static inline __attribute__((always_inline)) int
kp_ordered_walk_next(kp_ordered_walk *walk, kp_walk_order order, float limit) {
  float cutoff = (order == KP_WALK_ALONG ? limit : limit * limit) * KP_WALK_SLACK;
  kp_walk_stop *top = walk->stack + walk->count;
  while (top > walk->stack) {
    if ((--top)->distance > cutoff) continue;
    int32_t child = top->child;
    while (child >= 0) {
      const kp_bvh_node *node = &walk->bvh.nodes[child];
      kp_float4 distances;
      unsigned lanes = order == KP_WALK_ALONG
                           ? kp_boxes_along(walk, &node->bounds, limit, &distances)
                           : kp_boxes_around(walk, &node->bounds, limit, &distances);
      if (!lanes) break;
      child = kp_take_nearest(&walk->bvh, node, lanes, distances, &top);
    }
    if (child >= 0) continue;
    walk->count = (int)(top - walk->stack);
    return ~child;
  }
  return -1;
}

#endif
