// The outline of a region, from the trace of its squares to its triangles. Coordinates are whole
// numbers of parts of a cell, so every test of a side is exact.
#ifndef KP_NAV_MESH_BAKE_OUTLINE_H
#define KP_NAV_MESH_BAKE_OUTLINE_H

#include "base/array.h"
#include "nav/mesh/plan.h"

typedef struct kp_trace_point {
  kp_plan point;
  bool open; // The ground goes on across the edge to the next point, in another region or tile.
} kp_trace_point;

// Closed rings that do not touch, with the ground on their left.
typedef struct kp_trace {
  kp_trace_point *points;
  int *ring_ends;
} kp_trace;

typedef struct kp_outline_vertex {
  kp_plan point;
  int next, previous; // -1 once it is removed.
  bool open;

  // While it is simplified: the vertices of the first outline that this one stands for, and that
  // outline itself.
  int first, last;
  kp_plan first_point;
  int first_next;
} kp_outline_vertex;

// Joins the straight runs of a trace, straying by at most `slack`, into a growable array. Rings
// that enclose less ground than `least_area` and have no open edge are left out.
void kp_outline_straighten(const kp_trace *trace, double slack, double least_area,
                           kp_outline_vertex **outline);

// Removes vertices by giving up ground within `tolerance` of the outline. It never adds ground,
// moves an open edge or closes a passage.
void kp_outline_simplify(kp_outline_vertex *outline, double tolerance);

// Appends three vertices for each triangle to a growable array.
void kp_outline_triangulate(const kp_outline_vertex *outline, int **indices);

#endif
