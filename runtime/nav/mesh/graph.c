#include "nav/mesh/graph.h"

#include "base/bounds.h"

// An open edge this near an unloaded tile leads into it.
#define SEAM_WIDTH 0.01F

void kp_graph_list_edges(kp_graph *graph, int polygon) {
  const kp_polygon *outline = &graph->sheet.polygons[polygon];
  for (int edge = outline->first; edge < outline->first + outline->count; edge++) {
    graph->edges[edge] = (kp_edge){.point = graph->sheet.corners[edge].point,
                                   .next = kp_polygon_next(outline, edge),
                                   .twin = -1,
                                   .polygon = polygon,
                                   .turn = -1,
                                   .orders = UINT32_MAX};
  }
  graph->boxes[polygon] = kp_polygon_box(&graph->sheet, outline);
}

static void find_twin(kp_graph *graph, int index) {
  kp_edge *edge = &graph->edges[index];
  const kp_polygon *across = &graph->sheet.polygons[graph->sheet.corners[index].across];
  double nearest = DBL_MAX;
  for (int other = across->first; other < across->first + across->count; other++) {
    if (graph->sheet.corners[other].across != edge->polygon || graph->edges[other].twin >= 0)
      continue;
    double squared =
        kp_plan_squared_distance(graph->edges[other].point, graph->edges[edge->next].point);
    if (squared >= nearest) continue;
    nearest = squared;
    edge->twin = other;
  }
  if (edge->twin >= 0) graph->edges[edge->twin].twin = index;
}

void kp_graph_find_twins(kp_graph *graph, kp_span edges) {
  for (int edge = edges.first; edge < kp_span_end(edges); edge++) {
    if (graph->sheet.corners[edge].across >= 0 && graph->edges[edge].twin < 0)
      find_twin(graph, edge);
  }
}

static bool leads_into_unknown(const kp_graph *graph, const kp_edge *edge, float rise) {
  kp_plan middle = kp_plan_lerp(edge->point, graph->edges[edge->next].point, 0.5);
  kp_vec3 position = kp_place_position(graph, (kp_place){middle, edge->polygon});
  kp_vec3 reach = {SEAM_WIDTH, rise, SEAM_WIDTH};
  return kp_graph_is_unknown(graph,
                             (kp_bounds){kp_subtract(position, reach), kp_add(position, reach)});
}

static void index_unknown(kp_graph *graph) {
  kp_plan_box *boxes = NULL;
  for (int i = 0; i < kp_array_count(graph->unknown); i++)
    arrput(boxes, kp_plan_box_of(graph->unknown[i]));
  kp_bins_fit(&graph->unknown_bins, boxes, kp_array_count(boxes), 1);
  arrfree(boxes);
}

void kp_graph_add_tile(kp_graph *graph, const kp_sheet *sheet, int tile) {
  kp_sheet_append(&graph->sheet, sheet);
  for (int i = 0; i < kp_array_count(sheet->polygons); i++)
    arrput(graph->plots, ((kp_plot){.tile = tile}));
}

static void list_plots(kp_graph *graph) {
  int count = kp_graph_plot_count(graph);
  kp_array_resize(graph->edges, arrlen(graph->sheet.corners));
  kp_array_resize(graph->facts, count);
  kp_array_resize(graph->boxes, count);
  kp_array_reset(graph->marks, count, 0);
  for (int plot = 0; plot < count; plot++) {
    int zone = graph->sheet.polygons[plot].zone;
    kp_graph_list_edges(graph, plot);
    graph->plots[plot].pieces = (kp_span){plot, 1};
    graph->plots[plot].edges = kp_polygon_edges(graph, plot);
    graph->facts[plot] = (kp_polygon_facts){.exits = -1};
    graph->zone_counts[zone]++;
    graph->present |= 1U << zone;
  }
}

void kp_graph_connect(kp_graph *graph, float rise) {
  kp_sheet_stitch(&graph->sheet, rise);
  list_plots(graph);
  index_unknown(graph);
  kp_graph_find_twins(graph, (kp_span){0, kp_array_count(graph->edges)});
  for (int edge = 0; edge < kp_array_count(graph->edges); edge++) {
    arrput(graph->rim_twins, graph->edges[edge].twin);
    if (graph->sheet.corners[edge].across == KP_OPEN &&
        leads_into_unknown(graph, &graph->edges[edge], rise))
      arrput(graph->shores, edge);
  }
  kp_graph_list_polygons(graph);
  kp_graph_find_turns(graph);
  kp_bins_fit(&graph->bins, graph->boxes, kp_graph_plot_count(graph), 6);
}

void kp_graph_list_polygons(kp_graph *graph) {
  kp_array_clear(graph->queue);
  for (int plot = 0; plot < kp_graph_plot_count(graph); plot++) {
    kp_span pieces = graph->plots[plot].pieces;
    for (int piece = pieces.first; piece < kp_span_end(pieces); piece++)
      arrput(graph->queue, piece);
  }
}

static void add_exit(kp_graph *graph, kp_place to, kp_exit exit) {
  exit.anchor = to;
  exit.to = to.point;
  exit.polygon = to.polygon;
  arrput(graph->exits, exit);
}

void kp_graph_add_link(kp_graph *graph, const kp_link *link, uint32_t id, kp_range range) {
  kp_rules anywhere = {0};
  kp_place from = kp_graph_locate(graph, &anywhere, link->from, &range);
  kp_place to = kp_graph_locate(graph, &anywhere, link->to, &range);
  if (from.polygon < 0 && !kp_graph_is_unknown(graph, kp_range_column(range, link->from))) return;
  if (to.polygon < 0 && !kp_graph_is_unknown(graph, kp_range_column(range, link->to))) return;
  kp_exit exit = {.cost = kp_max(link->cost, 0), .id = id, .kind = link->kind};
  if (link->cost < 0 && link->kind != KP_LINK_TELEPORT && from.polygon >= 0 && to.polygon >= 0) {
    double rise = link->kind == KP_LINK_DROP ? 0 : (double)link->to.y - link->from.y;
    exit.cost = sqrt(kp_plan_squared_distance(from.point, to.point) + rise * rise);
  }
  if (link->kind == KP_LINK_DROP) graph->longest_drop = kp_most(graph->longest_drop, exit.cost);
  add_exit(graph, to, exit);
  exit.backwards = link->one_way;
  add_exit(graph, from, exit);
  graph->present |= kp_link_bit(link->kind);
}

void kp_graph_list_exits(kp_graph *graph) {
  for (int backwards = 1; backwards >= 0; backwards--) {
    for (int at = 0; at < kp_array_count(graph->exits); at++) {
      int plot = kp_exit_entrance(graph, at).polygon;
      if (plot < 0 || graph->exits[at].backwards != backwards) continue;
      graph->exits[at].next = graph->facts[plot].exits;
      graph->facts[plot].exits = at;
    }
  }
}

kp_rules kp_graph_rules(const kp_graph *graph, const kp_profile *profile) {
  kp_rules rules = {.least_cost = INFINITY};
  float most_cost = 0;
  for (int zone = 0; graph->present >> zone && zone < KP_ZONE_COUNT; zone++) {
    if (!(graph->present >> zone & 1)) continue;
    bool is_shut = (zone & KP_DOOR_ZONE) && !(profile->abilities & KP_ABILITY_OPEN_DOORS);
    rules.costs[zone] =
        is_shut ? INFINITY : kp_profile_cost(profile, (kp_area)(zone % KP_DOOR_ZONE));
    rules.least_cost = kp_min(rules.least_cost, rules.costs[zone]);
    if (rules.costs[zone] == INFINITY)
      rules.barred |= 1U << zone;
    else
      most_cost = kp_max(most_cost, rules.costs[zone]);
  }
  if (!(profile->abilities & KP_ABILITY_JUMP)) rules.barred |= kp_link_bit(KP_LINK_JUMP);
  if (!(profile->abilities & KP_ABILITY_CLIMB)) rules.barred |= kp_link_bit(KP_LINK_LADDER);
  rules.barred &= graph->present;
  rules.uniform = most_cost <= rules.least_cost;
  return rules;
}

void kp_graph_free(kp_graph *graph) {
  for (int plot = 0; plot < kp_graph_plot_count(graph); plot++)
    kp_sheet_free(&graph->plots[plot].cut);
  for (int size = 0; size < KP_COUNT_OF(graph->free_edges.spans); size++) {
    arrfree(graph->free_polygons.spans[size]);
    arrfree(graph->free_edges.spans[size]);
  }
  arrfree(graph->plots);
  arrfree(graph->rim_twins);
  arrfree(graph->shores);
  arrfree(graph->stale);
  kp_graph_forget_islands(graph);
  kp_sheet_free(&graph->sheet);
  kp_bins_free(&graph->bins);
  kp_bins_free(&graph->unknown_bins);
  arrfree(graph->edges);
  arrfree(graph->facts);
  arrfree(graph->exits);
  arrfree(graph->boxes);
  arrfree(graph->unknown);
  arrfree(graph->box_areas);
  arrfree(graph->marks);
  arrfree(graph->queue);
  arrfree(graph->far_queue);
  *graph = (kp_graph){0};
}
