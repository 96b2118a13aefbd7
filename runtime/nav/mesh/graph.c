#include "nav/mesh/graph.h"

#include "base/bounds.h"

// Above the rounding of a cross product, and below any real bend.
#define STRAIGHT 1e-9

// An open edge this near an unloaded tile leads into it.
#define SEAM_WIDTH 0.01F

static int previous_edge(const kp_graph *graph, int edge) {
  const kp_polygon *polygon = &graph->sheet.polygons[graph->edges[edge].polygon];
  return edge > polygon->first ? edge - 1 : edge + polygon->count - 1;
}

static void list_edges(kp_graph *graph) {
  const kp_sheet *sheet = &graph->sheet;
  kp_array_resize(graph->edges, arrlen(sheet->corners));
  kp_array_resize(graph->facts, arrlen(sheet->polygons));
  kp_array_resize(graph->boxes, arrlen(sheet->polygons));
  for (int index = 0; index < kp_graph_polygon_count(graph); index++) {
    const kp_polygon *polygon = &sheet->polygons[index];
    for (int edge = polygon->first; edge < polygon->first + polygon->count; edge++) {
      graph->edges[edge] = (kp_edge){
          sheet->corners[edge].point, kp_polygon_next(polygon, edge), -1, index, -1, 0, UINT32_MAX};
    }
    graph->facts[index] = (kp_polygon_facts){.exits = -1};
    graph->boxes[index] = kp_polygon_box(sheet, polygon);
    graph->present |= 1U << polygon->zone;
  }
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

static int zone_of(const kp_graph *graph, int edge) {
  return graph->sheet.polygons[graph->edges[edge].polygon].zone;
}

static bool ends_fan(const kp_graph *graph, int edge) {
  int twin = graph->edges[edge].twin;
  return twin < 0 || zone_of(graph, twin) != zone_of(graph, edge);
}

// Goes round the start of an edge, through the polygons of one zone. A path can turn there if they
// span more than half a turn, or if another zone is beside them.
static void number_turn(kp_graph *graph, int first) {
  kp_edge *edges = graph->edges;
  kp_plan center = edges[first].point, ahead = edges[edges[first].next].point;
  bool can_turn = edges[first].twin >= 0, has_reversed = false;
  for (int edge = first;; edge = edges[previous_edge(graph, edge)].twin) {
    int previous = previous_edge(graph, edge);
    double side = kp_plan_side(center, ahead, edges[previous].point);
    can_turn |= has_reversed || side < -STRAIGHT;
    has_reversed =
        side <= STRAIGHT &&
        kp_plan_dot(kp_plan_minus(ahead, center), kp_plan_minus(edges[previous].point, center)) < 0;
    if (!ends_fan(graph, previous)) continue;
    can_turn |= edges[previous].twin >= 0;
    break;
  }
  for (int edge = first;; edge = edges[previous_edge(graph, edge)].twin) {
    edges[edge].point = center;
    edges[edge].turn = can_turn ? graph->turn_count : -1;
    if (ends_fan(graph, previous_edge(graph, edge))) break;
  }
  graph->turn_count += can_turn;
}

static void note_unknown_across(kp_graph *graph, const kp_edge *edge, float rise) {
  kp_plan middle = kp_plan_lerp(edge->point, graph->edges[edge->next].point, 0.5);
  kp_vec3 position = kp_place_position(graph, (kp_place){middle, edge->polygon});
  kp_vec3 reach = {SEAM_WIDTH, rise, SEAM_WIDTH};
  if (kp_graph_is_unknown(graph,
                          (kp_bounds){kp_subtract(position, reach), kp_add(position, reach)})) {
    graph->facts[edge->polygon].borders_unknown = true;
  }
}

static void index_unknown(kp_graph *graph) {
  kp_plan_box *boxes = NULL;
  for (int i = 0; i < kp_array_count(graph->unknown); i++)
    arrput(boxes, kp_plan_box_of(graph->unknown[i]));
  kp_bins_fit(&graph->unknown_bins, boxes, kp_array_count(boxes), 1);
  arrfree(boxes);
}

void kp_graph_connect(kp_graph *graph, float rise) {
  kp_sheet_stitch(&graph->sheet, rise);
  kp_graph_forget_islands(graph);
  kp_array_clear(graph->exits);
  kp_array_clear(graph->box_areas);
  kp_array_reset(graph->marks, kp_graph_polygon_count(graph), 0);
  graph->mark = graph->present = 0;
  graph->turn_count = 0;
  list_edges(graph);
  index_unknown(graph);
  for (int edge = 0; edge < kp_array_count(graph->edges); edge++) {
    int across = graph->sheet.corners[edge].across;
    if (across >= 0 && graph->edges[edge].twin < 0) find_twin(graph, edge);
    if (across == KP_OPEN) note_unknown_across(graph, &graph->edges[edge], rise);
  }
  for (int edge = 0; edge < kp_array_count(graph->edges); edge++) {
    if (ends_fan(graph, edge)) number_turn(graph, edge);
  }
  kp_bins_fit(&graph->bins, graph->boxes, kp_graph_polygon_count(graph), 2);
}

static void add_exit(kp_graph *graph, kp_place from, kp_place to, kp_exit exit) {
  if (from.polygon < 0) return;
  exit.from = from.point;
  exit.to = to.point;
  exit.polygon = to.polygon;
  exit.next = graph->facts[from.polygon].exits;
  graph->facts[from.polygon].exits = kp_array_count(graph->exits);
  arrput(graph->exits, exit);
}

void kp_graph_add_link(kp_graph *graph, const kp_link *link, uint32_t id, kp_range range) {
  kp_rules anywhere = {0};
  kp_place from = kp_graph_locate(graph, &anywhere, link->from, range);
  kp_place to = kp_graph_locate(graph, &anywhere, link->to, range);
  if (from.polygon < 0 && !kp_graph_is_unknown(graph, kp_range_column(range, link->from))) return;
  if (to.polygon < 0 && !kp_graph_is_unknown(graph, kp_range_column(range, link->to))) return;
  kp_exit exit = {.cost = kp_max(link->cost, 0), .id = id, .kind = link->kind};
  if (link->cost < 0 && link->kind != KP_LINK_TELEPORT && from.polygon >= 0 && to.polygon >= 0) {
    double rise = (double)link->to.y - link->from.y;
    exit.cost = sqrt(kp_plan_squared_distance(from.point, to.point) + rise * rise);
  }
  add_exit(graph, from, to, exit);
  exit.backwards = link->one_way;
  add_exit(graph, to, from, exit);
  graph->present |= kp_link_bit(link->kind);
}

kp_rules kp_graph_rules(const kp_graph *graph, const kp_profile *profile) {
  kp_rules rules = {.least_cost = INFINITY};
  double most_cost = 0;
  for (int zone = 0; graph->present >> zone && zone < KP_ZONE_COUNT; zone++) {
    if (!(graph->present >> zone & 1)) continue;
    bool is_shut = (zone & KP_DOOR_ZONE) && !(profile->abilities & KP_ABILITY_OPEN_DOORS);
    rules.costs[zone] =
        is_shut ? INFINITY : kp_profile_cost(profile, (kp_area)(zone % KP_DOOR_ZONE));
    rules.least_cost = kp_least(rules.least_cost, rules.costs[zone]);
    if (rules.costs[zone] == INFINITY)
      rules.barred |= 1U << zone;
    else
      most_cost = kp_most(most_cost, rules.costs[zone]);
  }
  if (!(profile->abilities & KP_ABILITY_JUMP)) rules.barred |= kp_link_bit(KP_LINK_JUMP);
  if (!(profile->abilities & KP_ABILITY_CLIMB)) rules.barred |= kp_link_bit(KP_LINK_LADDER);
  rules.barred &= graph->present;
  rules.uniform = most_cost <= rules.least_cost;
  return rules;
}

void kp_graph_free(kp_graph *graph) {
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
}
