// Two moves, which both give up a triangle of ground. One cuts off a vertex where the ground is
// convex. The other lets the two edges beside a short one meet, where they go round an obstacle.
// The small moves are made first.
#include "nav/mesh/bake/outline.h"

// A vertex is cut off only if the ground lost is under this many squares of the tolerance.
// Otherwise, to save a vertex in the corner of a room, a whole wall's edge would lean.
#define MOST_LOST_AREA 8.0

// The ground that a move gives up. Its corners are in order, with the inside on the left.
typedef struct loss {
  kp_plan corners[3];
  int first, last;  // The vertices at the ends of the part of the outline that is replaced.
  bool adds_vertex; // At the last corner. Otherwise the new edge joins the first and the last.
  double depth;     // How far the outline moves.
} loss;

static bool is_before_edge(kp_plan from, kp_plan to, kp_plan point, double gap) {
  kp_plan along = kp_plan_minus(to, from);
  double side = kp_plan_side(from, to, point), squared = kp_plan_dot(along, along);
  double reached = kp_plan_dot(kp_plan_minus(point, from), along);
  return side >= 0 && side * side < gap * gap * squared && reached > 0 && reached < squared;
}

// Whether another edge enters the lost ground, or would be left nearer than the move is deep.
static bool is_in_the_way(const loss *lost, kp_plan from, kp_plan to) {
  kp_plan first = lost->corners[0], middle = lost->corners[1], last = lost->corners[2];
  if (kp_plan_in_triangle(first, middle, last, from)) return true;
  if (!lost->adds_vertex) return is_before_edge(first, last, from, lost->depth);
  return kp_plan_segments_cross(first, last, from, to) ||
         kp_plan_segments_cross(last, middle, from, to) ||
         is_before_edge(first, last, from, lost->depth) ||
         is_before_edge(last, middle, from, lost->depth) ||
         is_before_edge(from, to, last, lost->depth + 2);
}

static bool can_give_up(const kp_outline_vertex *outline, const loss *lost) {
  kp_plan_box box =
      kp_plan_box_with(kp_plan_box_around(lost->corners[0], lost->corners[1]), lost->corners[2]);
  box = kp_plan_box_grown(box, lost->depth + 2);
  int second = outline[lost->first].next;
  for (int i = 0; i < kp_array_count(outline); i++) {
    if (outline[i].next < 0) continue;
    kp_plan from = outline[i].point, to = outline[outline[i].next].point;
    if (!kp_plan_boxes_overlap(box, kp_plan_box_around(from, to))) continue;
    if (i == lost->first || i == second || i == lost->last) continue;
    bool leads_in = outline[i].next == lost->first; // It touches the lost ground, and that is fine.
    if (leads_in || i == outline[lost->last].next) {
      if (kp_plan_in_triangle(lost->corners[0], lost->corners[1], lost->corners[2], from))
        return false;
      if (leads_in || !lost->adds_vertex) continue;
    }
    if (is_in_the_way(lost, from, to)) return false;
  }
  return true;
}

static void remove_vertex(kp_outline_vertex *outline, int index) {
  kp_outline_vertex *vertex = &outline[index];
  outline[vertex->previous].next = vertex->next;
  outline[vertex->next].previous = vertex->previous;
  vertex->next = vertex->previous = -1;
}

static bool cut_off(kp_outline_vertex *outline, int index, double limit, double tolerance) {
  const kp_outline_vertex *vertex = &outline[index];
  const kp_outline_vertex *before = &outline[vertex->previous], *after = &outline[vertex->next];
  double twice_area = kp_plan_side(before->point, vertex->point, after->point);
  if (twice_area < 0) return false;
  if (twice_area == 0) {
    remove_vertex(outline, index);
    return true;
  }
  double squared = kp_plan_squared_gap(before->point, after->point, vertex->point);
  loss lost = {{before->point, vertex->point, after->point},
               vertex->previous,
               vertex->next,
               false,
               sqrt(squared)};
  if (twice_area > 2 * MOST_LOST_AREA * tolerance * tolerance && lost.depth > tolerance / 8)
    return false;
  for (int at = outline[before->last].first_next; at != after->first; at = outline[at].first_next) {
    squared =
        kp_most(squared, kp_plan_squared_gap(before->point, after->point, outline[at].first_point));
  }
  if (squared > limit * limit || !can_give_up(outline, &lost)) return false;
  remove_vertex(outline, index);
  return true;
}

static double squared_gap_to_first_outline(const kp_outline_vertex *outline, int first, int last,
                                           kp_plan point) {
  double least = DBL_MAX;
  for (int at = first; at != last; at = outline[at].first_next) {
    kp_plan to = outline[outline[at].first_next].first_point;
    least = kp_least(least, kp_plan_squared_gap(outline[at].first_point, to, point));
  }
  return least;
}

// Replaces the edge from this vertex with the point where the edges before and after it meet.
static bool mitre(kp_outline_vertex *outline, int index, double limit) {
  kp_outline_vertex *start = &outline[index], *end = &outline[start->next];
  if (end->open) return false;
  kp_plan in = kp_plan_minus(start->point, outline[start->previous].point);
  kp_plan edge = kp_plan_minus(end->point, start->point);
  kp_plan out = kp_plan_minus(outline[end->next].point, end->point);
  double turn = kp_plan_cross(in, out);
  if (turn >= 0 || kp_plan_cross(in, edge) >= 0 || kp_plan_cross(edge, out) >= 0) return false;
  kp_plan tip = kp_plan_along(start->point, in, kp_plan_cross(edge, out) / turn);
  if (squared_gap_to_first_outline(outline, start->first, end->last, tip) > limit * limit)
    return false;
  tip = (kp_plan){kp_floor_int(tip.x + 0.5), kp_floor_int(tip.z + 0.5)};
  double depth = sqrt(kp_plan_squared_gap(start->point, end->point, tip));
  loss lost = {{start->point, end->point, tip}, start->previous, start->next, true, depth};
  if (kp_plan_side(start->point, end->point, tip) <= 0 || !can_give_up(outline, &lost))
    return false;
  start->point = tip;
  start->last = end->last;
  remove_vertex(outline, start->next);
  return true;
}

static bool may_move(const kp_outline_vertex *outline, int index) {
  const kp_outline_vertex *vertex = &outline[index];
  return vertex->next >= 0 && !vertex->open && !outline[vertex->previous].open &&
         outline[vertex->next].next != vertex->previous;
}

void kp_outline_simplify(kp_outline_vertex *outline, double tolerance) {
  for (int share = 16; share >= 1;) {
    double limit = tolerance / share;
    bool moved = false;
    for (int i = 0; i < kp_array_count(outline); i++) {
      if (!may_move(outline, i)) continue;
      moved |= cut_off(outline, i, limit, tolerance) || mitre(outline, i, limit);
    }
    if (!moved) share /= 2;
  }
}
