// Finds the polygon at a point, or near it.
#include "base/bounds.h"
#include "nav/mesh/graph.h"

typedef struct nearest_search {
  const kp_graph *graph;
  kp_vec3 point;
  kp_range range;
  kp_place best;
  double squared; // The distance to beat.
} nearest_search;

void kp_graph_gather(kp_graph *graph, kp_plan_box box) {
  const kp_bins *bins = &graph->bins;
  kp_bin_range range = kp_bins_range(bins, box);
  kp_graph_begin_flood(graph);
  for (int row = range.first_row; row <= range.last_row; row++) {
    int end = bins->starts[row * bins->columns + range.last_column + 1];
    for (int i = bins->starts[row * bins->columns + range.first_column]; i < end; i++) {
      if (kp_plan_boxes_overlap(graph->boxes[bins->items[i]], box))
        kp_graph_flood_into(graph, bins->items[i]);
    }
  }
}

kp_plan kp_polygon_closest(const kp_graph *graph, int polygon, kp_plan point) {
  const kp_edge *edges = &graph->edges[graph->sheet.polygons[polygon].first];
  int count = graph->sheet.polygons[polygon].count;
  kp_plan best = point;
  double least = DBL_MAX;
  for (int i = 0, previous = count - 1; i < count; previous = i++) {
    if (kp_plan_side(edges[previous].point, edges[i].point, point) >= 0) continue;
    kp_plan closest = kp_plan_closest(edges[previous].point, edges[i].point, point);
    double squared = kp_plan_squared_distance(closest, point);
    if (squared >= least) continue;
    least = squared;
    best = closest;
  }
  return best;
}

static double squared_distance_to_box(kp_plan_box box, kp_plan point) {
  kp_plan closest = {kp_between(point.x, box.lower.x, box.upper.x),
                     kp_between(point.z, box.lower.z, box.upper.z)};
  return kp_plan_squared_distance(closest, point);
}

static void consider(nearest_search *search, int polygon) {
  const kp_graph *graph = search->graph;
  kp_plan point = kp_plan_of(search->point);
  if (squared_distance_to_box(graph->boxes[polygon], point) > search->squared) return;
  kp_plan closest = kp_polygon_closest(graph, polygon, point);
  double across = kp_plan_squared_distance(closest, point);
  double rise =
      (double)kp_ground_height(&graph->sheet.polygons[polygon].ground, closest) - search->point.y;
  if (across > search->range.across * search->range.across) return;
  if (rise > search->range.above || -rise > search->range.below) return;
  double squared = across + rise * rise;
  if (squared > search->squared || (squared == search->squared && search->best.polygon >= 0))
    return;
  search->squared = squared;
  search->best = (kp_place){closest, polygon};
}

static void consider_within(nearest_search *search, const kp_rules *rules, double radius) {
  const kp_bins *bins = &search->graph->bins;
  kp_plan point = kp_plan_of(search->point);
  kp_bin_range range = kp_bins_range(bins, kp_plan_box_grown((kp_plan_box){point, point}, radius));
  for (int row = range.first_row; row <= range.last_row; row++) {
    int end = bins->starts[row * bins->columns + range.last_column + 1];
    for (int i = bins->starts[row * bins->columns + range.first_column]; i < end; i++) {
      kp_span pieces = search->graph->plots[bins->items[i]].pieces;
      for (int piece = pieces.first; piece < kp_span_end(pieces); piece++) {
        if (kp_may_enter(search->graph, rules, piece)) consider(search, piece);
      }
    }
  }
}

kp_place kp_graph_nearest(const kp_graph *graph, const kp_rules *rules, kp_vec3 point,
                          kp_range range) {
  nearest_search search = {graph, point, range, {{0, 0}, -1}, range.distance * range.distance};
  double radius = 0.5;
  for (bool is_last = false; !is_last; radius *= 4) {
    double needed = kp_least(range.across, sqrt(search.squared));
    is_last = radius >= needed;
    consider_within(&search, rules, kp_least(radius, needed));
    is_last |= search.squared <= radius * radius;
  }
  return search.best;
}

kp_place kp_graph_nearest_flooded(const kp_graph *graph, kp_vec3 point) {
  kp_range anywhere = {INFINITY, INFINITY, INFINITY, INFINITY};
  nearest_search search = {graph, point, anywhere, {{0, 0}, -1}, INFINITY};
  for (int i = 0; i < kp_array_count(graph->queue); i++) consider(&search, graph->queue[i]);
  return search.best;
}

bool kp_graph_is_unknown(const kp_graph *graph, kp_bounds bounds) {
  const kp_bins *bins = &graph->unknown_bins;
  if (arrlen(graph->unknown) == 0) return false;
  kp_bin_range range = kp_bins_range(bins, kp_plan_box_of(bounds));
  for (int row = range.first_row; row <= range.last_row; row++) {
    int end = bins->starts[row * bins->columns + range.last_column + 1];
    for (int i = bins->starts[row * bins->columns + range.first_column]; i < end; i++) {
      if (kp_bounds_overlap(graph->unknown[bins->items[i]], bounds)) return true;
    }
  }
  return false;
}

// With one branch, since each of the four would be hard to predict.
static inline bool box_holds(const kp_plan_box *box, kp_plan point) {
  return kp_most(kp_most(box->lower.x - point.x, point.x - box->upper.x),
                 kp_most(box->lower.z - point.z, point.z - box->upper.z)) <= 0;
}

// The polygon that the point is directly over or under, and no further from than `limit`.
static int find_underfoot(const kp_graph *graph, const kp_rules *rules, kp_vec3 point,
                          double limit) {
  const kp_bins *bins = &graph->bins;
  kp_plan plan = kp_plan_of(point);
  int cell = kp_bins_cell(bins, plan), best = -1;
  for (int i = bins->starts[cell]; i < bins->starts[cell + 1]; i++) {
    if (!box_holds(&graph->boxes[bins->items[i]], plan)) continue;
    int polygon = kp_graph_piece_at(graph, rules, bins->items[i], plan);
    if (polygon < 0) continue;
    double gap = fabsf(kp_ground_height(&graph->sheet.polygons[polygon].ground, plan) - point.y);
    if (gap > limit) continue;
    if (gap < limit / 2) return polygon;
    limit = gap;
    best = polygon;
  }
  return best;
}

kp_place kp_graph_locate(const kp_graph *graph, const kp_rules *rules, kp_vec3 point,
                         const kp_range *range) {
  // Any further, and the ground beside the point may be the nearer.
  double near = kp_least(range->above / 2, 0.5);
  int polygon = find_underfoot(graph, rules, point, near);
  if (polygon >= 0) return (kp_place){kp_plan_of(point), polygon};
  kp_place nearest = kp_graph_nearest(graph, rules, point, *range);
  bool is_on_edge =
      nearest.polygon >= 0 && kp_plan_distance(nearest.point, kp_plan_of(point)) < 0.01;
  if (!is_on_edge && kp_graph_is_unknown(graph, kp_range_column(*range, point)))
    nearest.polygon = -1;
  return nearest;
}
