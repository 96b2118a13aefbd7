// A constrained Delaunay triangulation by gift wrapping: each edge of the front takes the visible
// vertex that sees it at the widest angle. Holes need no special care.
#include "nav/mesh/bake/outline.h"

typedef struct front_edge {
  kp_plan from, to;
  int start, end;
} front_edge;

typedef struct candidate {
  double cotangent; // Of the angle at which it sees the edge.
  int vertex;
} candidate;

static bool is_better(candidate a, candidate b) {
  return a.cotangent < b.cotangent || (a.cotangent == b.cotangent && a.vertex < b.vertex);
}

// The best vertex on the edge's left that is worse than `refused`. Its vertex is -1 if none is.
static candidate next_candidate(const front_edge *front, front_edge base, candidate refused) {
  candidate best = {DBL_MAX, -1};
  for (int i = 0; i < kp_array_count(front); i++) {
    kp_plan first = kp_plan_minus(base.from, front[i].from);
    kp_plan second = kp_plan_minus(base.to, front[i].from);
    double sine = kp_plan_cross(first, second);
    if (sine <= 0) continue;
    candidate found = {kp_plan_dot(first, second) / sine, front[i].start};
    if (is_better(found, best) && is_better(refused, found)) best = found;
  }
  return best;
}

static bool is_empty(const front_edge *front, front_edge base, int vertex, kp_plan apex) {
  kp_plan_box box = kp_plan_box_with(kp_plan_box_around(base.from, base.to), apex);
  for (int i = 0; i < kp_array_count(front); i++) {
    const front_edge *edge = &front[i];
    if (!kp_plan_boxes_overlap(box, kp_plan_box_around(edge->from, edge->to))) continue;
    bool is_corner = edge->start == base.start || edge->start == base.end || edge->start == vertex;
    if ((!is_corner && kp_plan_in_triangle(base.from, base.to, apex, edge->from)) ||
        kp_plan_segments_cross(base.from, apex, edge->from, edge->to) ||
        kp_plan_segments_cross(base.to, apex, edge->from, edge->to)) {
      return false;
    }
  }
  return true;
}

// The triangle's side either is on the front already, or its other side now is.
static void advance(front_edge **front, const kp_outline_vertex *outline, int start, int end) {
  for (int i = kp_array_count(*front) - 1; i >= 0; i--) {
    if ((*front)[i].start != start || (*front)[i].end != end) continue;
    arrdelswap(*front, i);
    return;
  }
  arrput(*front, ((front_edge){outline[end].point, outline[start].point, end, start}));
}

void kp_outline_triangulate(const kp_outline_vertex *outline, int **indices) {
  front_edge *front = NULL;
  for (int i = 0; i < kp_array_count(outline); i++) {
    int next = outline[i].next;
    if (next >= 0) arrput(front, ((front_edge){outline[i].point, outline[next].point, i, next}));
  }
  // No outline has more triangles than this.
  for (int left = 2 * kp_array_count(front); left > 0 && arrlen(front) > 0; left--) {
    front_edge base = arrpop(front);
    candidate apex = {-DBL_MAX, -1};
    do {
      apex = next_candidate(front, base, apex);
    } while (apex.vertex >= 0 && !is_empty(front, base, apex.vertex, outline[apex.vertex].point));
    if (apex.vertex < 0) continue;
    arrput(*indices, base.start);
    arrput(*indices, base.end);
    arrput(*indices, apex.vertex);
    advance(&front, outline, base.end, apex.vertex);
    advance(&front, outline, apex.vertex, base.start);
  }
  arrfree(front);
}
