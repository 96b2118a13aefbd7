// Hertel and Mehlhorn's method: drop each diagonal that leaves both its ends convex. The longest go
// first, because they are the ones that a search crosses most.
#include "nav/mesh/merge.h"

#include "base/array.h"

typedef struct edge_key {
  int low, high, half_edge;
} edge_key;

typedef struct diagonal {
  double squared_length;
  int first, second;
} diagonal;

typedef struct ring_link {
  int next, previous; // `next` is -1 once the half-edge is dropped or written.
} ring_link;

static int compare_keys(const void *first, const void *second) {
  const edge_key *a = first, *b = second;
  if (a->low != b->low) return a->low - b->low;
  return a->high != b->high ? a->high - b->high : a->half_edge - b->half_edge;
}

static int compare_diagonals(const void *first, const void *second) {
  const diagonal *a = first, *b = second;
  if (a->squared_length != b->squared_length) return a->squared_length > b->squared_length ? -1 : 1;
  return a->first - b->first;
}

static diagonal *list_diagonals(const kp_merging *merging) {
  int count = merging->triangle_count * 3;
  edge_key *keys = NULL;
  for (int edge = 0; edge < count; edge++) {
    int from = merging->indices[edge], to = merging->indices[kp_half_edge_next(edge)];
    arrput(keys, ((edge_key){kp_least_int(from, to), kp_most_int(from, to), edge}));
  }
  kp_array_sort(keys, compare_keys);
  diagonal *diagonals = NULL;
  for (int i = 0; i + 1 < count; i++) {
    edge_key a = keys[i], b = keys[i + 1];
    if (a.low != b.low || a.high != b.high) continue;
    if (merging->indices[a.half_edge] == merging->indices[b.half_edge]) continue;
    i++;
    if (merging->may_join && !merging->may_join(merging->context, a.half_edge / 3, b.half_edge / 3))
      continue;
    double squared = kp_plan_squared_distance(merging->points[a.low], merging->points[a.high]);
    arrput(diagonals, ((diagonal){squared, a.half_edge, b.half_edge}));
  }
  arrfree(keys);
  kp_array_sort(diagonals, compare_diagonals);
  return diagonals;
}

// Whether the corner at the start of `edge` stays convex without it and its twin.
static bool stays_convex(const kp_merging *merging, const ring_link *links, int edge, int twin) {
  kp_plan before = merging->points[merging->indices[links[edge].previous]];
  kp_plan corner = merging->points[merging->indices[edge]];
  kp_plan after = merging->points[merging->indices[links[links[twin].next].next]];
  double side = kp_plan_side(before, corner, after);
  if (side != 0) return side > 0;
  return kp_plan_dot(kp_plan_minus(corner, before), kp_plan_minus(after, corner)) > 0;
}

static int ring_length(const ring_link *links, int first) {
  int length = 1;
  for (int edge = links[first].next; edge != first; edge = links[edge].next) length++;
  return length;
}

static void drop_if_needless(const kp_merging *merging, ring_link *links, int a, int b) {
  if (!stays_convex(merging, links, a, b) || !stays_convex(merging, links, b, a)) return;
  if (ring_length(links, a) + ring_length(links, b) - 2 > KP_MOST_MERGED_CORNERS) return;
  links[links[a].previous].next = links[b].next;
  links[links[b].next].previous = links[a].previous;
  links[links[b].previous].next = links[a].next;
  links[links[a].next].previous = links[b].previous;
  links[a].next = links[b].next = -1;
}

void kp_merge_triangles(const kp_merging *merging) {
  int count = merging->triangle_count * 3;
  if (count <= 0) return;
  ring_link *links = NULL;
  for (int edge = 0; edge < count; edge++) {
    int next = kp_half_edge_next(edge);
    arrput(links, ((ring_link){next, kp_half_edge_next(next)}));
  }
  diagonal *diagonals = list_diagonals(merging);
  for (int i = 0; i < kp_array_count(diagonals); i++) {
    drop_if_needless(merging, links, diagonals[i].first, diagonals[i].second);
  }
  for (int first = 0; first < count; first++) {
    int ring[KP_MOST_MERGED_CORNERS];
    int length = 0;
    for (int edge = first; links[edge].next >= 0;) {
      ring[length++] = edge;
      edge = links[edge].next;
      links[ring[length - 1]].next = -1;
    }
    if (length > 0) merging->add_polygon(merging->context, ring, length);
  }
  arrfree(diagonals);
  arrfree(links);
}
