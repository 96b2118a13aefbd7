// Cuts the plots again that a change can reach. Each is cut from whole by all that touches it now,
// so the graph never depends on what was there before.
#include "base/bounds.h"
#include "nav/mesh/graph.h"

// Whether an exit leads down a drop, to ground that is loaded.
static bool is_drop(const kp_graph *graph, int exit) {
  return exit >= graph->first_drop && !graph->exits[exit].backwards &&
         graph->exits[exit].anchor.polygon >= 0;
}

// With the drops that start on it.
static kp_bounds bounds_of(const kp_graph *graph, int plot) {
  const kp_ground *ground = &graph->sheet.polygons[plot].ground;
  kp_bounds bounds = {kp_plan_at_height(graph->boxes[plot].lower, ground->low),
                      kp_plan_at_height(graph->boxes[plot].upper, ground->high)};
  for (int at = graph->facts[plot].exits; at >= 0; at = graph->exits[at].next) {
    if (is_drop(graph, at))
      bounds = kp_bounds_with_point(bounds, kp_place_position(graph, graph->exits[at].anchor));
  }
  return bounds;
}

static void gather_near(kp_graph *graph, kp_bounds reach) {
  kp_graph_gather(graph, kp_plan_box_grown(kp_plan_box_of(reach), graph->longest_drop));
}

// A path has no point within a drop at which to open a door, so a closed one shuts it for all.
static void shut_drops(kp_graph *graph, int plot, const kp_cutter *cutter) {
  for (int at = graph->facts[plot].exits; at >= 0; at = graph->exits[at].next) {
    if (is_drop(graph, at) &&
        kp_cutter_meets(cutter, kp_place_position(graph, graph->exits[at ^ 1].anchor),
                        kp_place_position(graph, graph->exits[at].anchor)))
      graph->exits[at].is_shut = graph->exits[at ^ 1].is_shut = true;
  }
}

static void make_whole(kp_graph *graph, int index) {
  kp_plot *plot = &graph->plots[index];
  const kp_polygon *whole = &graph->sheet.polygons[index];
  kp_sheet_clear(&plot->cut);
  kp_sheet_add(&plot->cut, whole, &graph->sheet.corners[whole->first], whole->count);
  for (int i = 0; i < whole->count; i++) plot->cut.corners[i].across = KP_RIM - (whole->first + i);
  plot->was_cut = plot->is_cut;
  plot->is_cut = false;
  for (int at = graph->facts[index].exits; at >= 0; at = graph->exits[at].next) {
    if (is_drop(graph, at)) graph->exits[at].is_shut = graph->exits[at ^ 1].is_shut = false;
  }
}

void kp_graph_spoil(kp_graph *graph, kp_bounds reach) {
  if (arrlen(graph->stale) == 0) graph->stale_bounds = KP_EMPTY_BOUNDS;
  gather_near(graph, reach);
  for (int i = 0; i < kp_array_count(graph->queue); i++) {
    int plot = graph->queue[i];
    kp_bounds bounds = bounds_of(graph, plot);
    if (graph->plots[plot].is_stale || !kp_bounds_overlap(bounds, reach)) continue;
    make_whole(graph, plot);
    graph->plots[plot].is_stale = true;
    graph->stale_bounds = kp_bounds_union(graph->stale_bounds, bounds);
    arrput(graph->stale, plot);
  }
}

void kp_graph_cut(kp_graph *graph, const kp_cutter *cutter, kp_bounds reach) {
  gather_near(graph, reach);
  for (int i = 0; i < kp_array_count(graph->queue); i++) {
    kp_plot *plot = &graph->plots[graph->queue[i]];
    if (!plot->is_stale || !kp_bounds_overlap(bounds_of(graph, graph->queue[i]), reach)) continue;
    plot->is_cut |= kp_sheet_carve(&plot->cut, cutter);
    if (cutter->effect != KP_CUT_AREA) shut_drops(graph, graph->queue[i], cutter);
  }
}

// Adds the plot and its neighbours to the flood, unless it has stayed whole.
static void finish_cutting(kp_graph *graph, int index) {
  kp_plot *plot = &graph->plots[index];
  plot->is_stale = false;
  if (plot->is_cut)
    kp_sheet_stitch(&plot->cut, INFINITY);
  else
    kp_sheet_free(&plot->cut);
  if (!plot->is_cut && !plot->was_cut) return;
  kp_graph_flood_into(graph, index);
  kp_span rims = kp_polygon_edges(graph, index);
  for (int rim = rims.first; rim < kp_span_end(rims); rim++) {
    int twin = graph->rim_twins[rim];
    if (twin >= 0) kp_graph_flood_into(graph, graph->edges[twin].polygon);
  }
}

// Leads the exit to the nearest piece of its plot, if one is near enough.
static void place_exit(const kp_graph *graph, kp_exit *exit, double within) {
  kp_span pieces = graph->plots[exit->anchor.polygon].pieces;
  exit->polygon = KP_COVERED;
  exit->to = exit->anchor.point;
  for (int piece = pieces.first; piece < kp_span_end(pieces); piece++) {
    kp_plan closest = kp_polygon_closest(graph, piece, exit->anchor.point);
    double distance = kp_plan_distance(closest, exit->anchor.point);
    if (distance >= within) continue;
    within = distance;
    exit->polygon = piece;
    if (graph->plots[exit->anchor.polygon].is_cut) exit->to = closest;
  }
}

// A rim between two plots of the flood is joined from one side only.
static void join_plot(kp_graph *graph, int plot) {
  kp_span rims = kp_polygon_edges(graph, plot);
  for (int rim = rims.first; rim < kp_span_end(rims); rim++) {
    int twin = graph->rim_twins[rim];
    if (twin < 0 || (twin < rim && graph->marks[graph->edges[twin].polygon] == graph->mark))
      continue;
    kp_graph_join_rim(graph, rim < twin ? rim : twin);
  }
}

void kp_graph_mend(kp_graph *graph, kp_range link_range) {
  kp_graph_begin_flood(graph);
  for (int i = 0; i < kp_array_count(graph->stale); i++) finish_cutting(graph, graph->stale[i]);
  kp_array_clear(graph->stale);
  const int *plots = graph->queue;
  for (int i = 0; i < kp_array_count(plots); i++) kp_graph_lay_plot(graph, plots[i]);
  for (int i = 0; i < kp_array_count(plots); i++) join_plot(graph, plots[i]);
  kp_graph_find_turns(graph);
  for (int i = 0; i < kp_array_count(plots); i++) {
    for (int at = graph->facts[plots[i]].exits; at >= 0; at = graph->exits[at].next)
      place_exit(graph, &graph->exits[at ^ 1], link_range.across);
  }
  graph->present &= UINT32_MAX << KP_ZONE_COUNT;
  for (int zone = 0; zone < KP_ZONE_COUNT; zone++)
    graph->present |= (uint32_t)(graph->zone_counts[zone] > 0) << zone;
  kp_graph_forget_islands(graph);
  graph->flood_credit = kp_graph_plot_count(graph);
}
