// Joins triangles into fewer convex polygons.
#ifndef KP_NAV_MESH_MERGE_H
#define KP_NAV_MESH_MERGE_H

#include "nav/mesh/plan.h"

// Keeps the work for each step of a search small.
enum { KP_MOST_MERGED_CORNERS = 32 };

// Half-edge 3t + n runs from corner n of triangle t to its next corner.
typedef struct kp_merging {
  const kp_plan *points;
  const int *indices; // Three to a triangle, each of which has its inside on the left.
  int triangle_count;
  // Optional: whether two triangles that share an edge may be in one polygon.
  bool (*may_join)(const void *context, int first, int second);
  // Takes the half-edges round one polygon.
  void (*add_polygon)(void *context, const int *half_edges, int count);
  void *context;
} kp_merging;

void kp_merge_triangles(const kp_merging *merging);

static inline int kp_half_edge_next(int half_edge) {
  return half_edge % 3 == 2 ? half_edge - 2 : half_edge + 1;
}

#endif
