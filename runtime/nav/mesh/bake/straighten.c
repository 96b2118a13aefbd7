// Douglas and Peucker's method, with a slack no wider than the noise of the sampling.
#include "nav/mesh/bake/outline.h"

typedef struct ring {
  const kp_trace_point *points;
  int count;
} ring;

static inline const kp_trace_point *point_at(ring whole, int index) {
  return &whole.points[index < whole.count ? index : index - whole.count];
}

// The point between two others that is furthest from the segment, if that is over `slack`; or -1.
static int find_furthest(ring whole, int from, int to, double slack) {
  kp_plan start = point_at(whole, from)->point, end = point_at(whole, to)->point;
  double most = slack * slack + 1e-9;
  int furthest = -1;
  for (int i = from + 1; i < to; i++) {
    double squared = kp_plan_squared_gap(start, end, point_at(whole, i)->point);
    if (squared <= most) continue;
    most = squared;
    furthest = i;
  }
  return furthest;
}

// Adds the points to keep from `from` up to, but without, `to`.
static void add_chain(ring whole, int from, int to, double slack, kp_outline_vertex **outline) {
  int *ends = NULL;
  arrput(ends, to);
  while (arrlen(ends) > 0) {
    const kp_trace_point *start = point_at(whole, from);
    int furthest = find_furthest(whole, from, arrlast(ends), start->open ? 0 : slack);
    if (furthest >= 0) {
      arrput(ends, furthest);
      continue;
    }
    arrput(*outline, ((kp_outline_vertex){.point = start->point, .open = start->open}));
    from = arrpop(ends);
  }
  arrfree(ends);
}

static bool ends_chain(ring whole, int index) {
  return point_at(whole, index)->open != point_at(whole, index + whole.count - 1)->open;
}

// A point that any outline keeps: where a wall meets an open edge, or else an outermost one.
static int find_anchor(ring whole) {
  int outermost = 0;
  for (int i = 0; i < whole.count; i++) {
    if (ends_chain(whole, i)) return i;
    kp_plan point = whole.points[i].point, best = whole.points[outermost].point;
    if (point.x < best.x || (point.x == best.x && point.z < best.z)) outermost = i;
  }
  return outermost;
}

static bool is_worth_keeping(ring whole, double least_area) {
  double twice = 0;
  for (int i = 0; i < whole.count; i++) {
    if (whole.points[i].open) return true;
    twice += kp_plan_cross(whole.points[i].point, point_at(whole, i + 1)->point);
  }
  return twice < 0 || twice >= 2 * least_area;
}

static void close_ring(kp_outline_vertex *outline, int first) {
  int last = kp_array_count(outline) - 1;
  for (int i = first; i <= last; i++) {
    kp_outline_vertex *vertex = &outline[i];
    vertex->first_next = vertex->next = i < last ? i + 1 : first;
    vertex->previous = i > first ? i - 1 : last;
    vertex->first = vertex->last = i;
    vertex->first_point = vertex->point;
  }
}

static void add_ring(ring whole, double slack, kp_outline_vertex **outline) {
  int first = kp_array_count(*outline), anchor = find_anchor(whole), from = anchor;
  for (int to = anchor + 1; to <= anchor + whole.count; to++) {
    if (to < anchor + whole.count && !ends_chain(whole, to % whole.count)) continue;
    add_chain(whole, from, to, slack, outline);
    from = to;
  }
  close_ring(*outline, first);
}

// Whether no edge has been moved onto another.
static bool is_untangled(const kp_outline_vertex *outline) {
  for (int i = 0; i < kp_array_count(outline); i++) {
    kp_plan from = outline[i].point, to = outline[outline[i].next].point;
    kp_plan_box box = kp_plan_box_around(from, to);
    if (outline[i].next == outline[i].previous) return false;
    for (int j = 0; j < kp_array_count(outline); j++) {
      kp_plan start = outline[j].point, end = outline[outline[j].next].point;
      if (!kp_plan_boxes_overlap(box, kp_plan_box_around(start, end))) continue;
      if (j == i || j == outline[i].next) continue;
      if (kp_plan_segments_cross(from, to, start, end)) return false;
      if (kp_plan_squared_gap(from, to, start) < 1e-12) return false;
    }
  }
  return true;
}

void kp_outline_straighten(const kp_trace *trace, double slack, double least_area,
                           kp_outline_vertex **outline) {
  for (;; slack = slack > 1 ? slack / 2 : 0) {
    kp_array_clear(*outline);
    for (int i = 0, start = 0; i < kp_array_count(trace->ring_ends);
         start = trace->ring_ends[i++]) {
      ring whole = {&trace->points[start], trace->ring_ends[i] - start};
      if (is_worth_keeping(whole, least_area)) add_ring(whole, slack, outline);
    }
    if (slack == 0 || is_untangled(*outline)) return;
  }
}
