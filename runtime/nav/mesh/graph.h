// The loaded tiles and the links of a navmesh, joined into the one structure that queries read.
//
// The polygons of the tiles are its plots. They are joined once, and again only when a tile or a
// link comes or goes. Obstacles and areas cut single plots into pieces, which are kept after the
// plots in the same arrays; a plot that is whole and has whole neighbours is its own one piece.
// Where a piece is kept depends on what came before, so no result may depend on its index.
#ifndef KP_NAV_MESH_GRAPH_H
#define KP_NAV_MESH_GRAPH_H

#include "kipup/nav/navmesh.h"
#include "nav/mesh/bins.h"
#include "nav/mesh/sheet.h"

// A point of a polygon.
typedef struct kp_place {
  kp_plan point;
  int polygon; // -1 for nowhere.
} kp_place;

typedef struct kp_span {
  int first, count;
} kp_span;

// Edge n starts at the sheet's corner n.
typedef struct kp_edge {
  kp_plan point;
  int next;
  int twin; // The same edge in the polygon across, or -1 at a wall.
  int polygon;
  int turn; // If a shortest path can turn at its start, one edge that starts there too; or -1.
  // Only a goal whose polygon's `order` is in this range is worth crossing for. It may wrap round.
  uint32_t first_order, orders;
} kp_edge;

// Where an exit leads, if not to a polygon.
enum { KP_NOT_LOADED = -1, KP_COVERED = -2 };

// One direction of a link. The other is at the index with the lowest bit flipped.
typedef struct kp_exit {
  kp_plan to;
  int polygon; // That holds `to`.
  int next;    // The next from the same plot, or -1. Those that go backwards come last.
  double cost; // For a drop, its length as seen from above.
  uint32_t id;
  kp_link_kind kind;
  bool backwards;  // Against a one-way link, so it only tells what is joined.
  bool is_shut;    // A drop that an obstacle stands in.
  kp_place anchor; // Where it leads while nothing is cut.
} kp_exit;

typedef struct kp_polygon_facts {
  uint32_t order;
  int exits; // The first from its plot, or -1.
} kp_polygon_facts;

typedef struct kp_plot {
  kp_span pieces;
  kp_span edges; // Of them all.
  kp_sheet cut;  // The pieces, before the cuts of other plots divide their rims.
  int tile;
  bool is_cut, was_cut, is_stale;
} kp_plot;

// The first indices of spans that are free, by the power of two that is their size.
typedef struct kp_pool {
  int *spans[32];
} kp_pool;

// What a profile may use, and at what cost.
typedef struct kp_rules {
  float costs[KP_ZONE_COUNT]; // INFINITY where it may not go.
  float least_cost;           // Of the zones that the graph has.
  bool uniform;               // Those that it may enter all cost the same.
  uint32_t barred;            // A bit for each such zone, and then for each kind of link.
} kp_rules;

// Ground that is joined both ways.
typedef struct kp_island {
  uint32_t group;       // The same for all that one-way links join.
  bool borders_unknown; // Or another of its group does.
} kp_island;

// For bodies that are barred from the same things.
typedef struct kp_islands {
  uint32_t barred;
  int *labels; // By polygon.
  kp_island *list;
} kp_islands;

// Which exits a flood takes: those out of a polygon, those into it, or only two-way ones.
typedef enum kp_flow { KP_ONWARD, KP_BACKWARD, KP_BOTH_WAYS } kp_flow;

typedef struct kp_graph {
  kp_sheet sheet;
  kp_edge *edges;
  kp_polygon_facts *facts;
  kp_exit *exits; // Those of links, in order of id, and then those of drops.
  int first_drop;
  double longest_drop;
  uint32_t present; // The zones and kinds of link that it has, as in kp_rules.

  int zone_counts[KP_ZONE_COUNT];

  kp_plot *plots;
  int *rim_twins; // By a plot's edge: its twin while nothing is cut.
  int *shores;    // The plots' edges that lead into tiles that are not loaded.
  int *stale;     // The plots to cut again.
  kp_bounds stale_bounds;
  kp_pool free_polygons, free_edges;

  kp_plan_box *boxes; // Of the polygons.
  kp_bins bins;       // Of the plots.
  kp_bounds *unknown; // Of the tiles that are not loaded.
  kp_bins unknown_bins;

  // Worked out when first needed.
  kp_islands *islands;
  double *box_areas; // Summed up to each plot.

  // For floods.
  uint32_t *marks, mark;
  int *queue, *far_queue;
  int64_t flood_credit; // The polygons that floods may yet visit before islands are worked out.
} kp_graph;

// How far from a point to look for the ground.
typedef struct kp_range {
  double across, below, above;
  double distance; // In a straight line.
} kp_range;

static inline uint32_t kp_link_bit(kp_link_kind kind) { return 1U << (KP_ZONE_COUNT + kind); }

static inline int kp_graph_plot_count(const kp_graph *graph) {
  return kp_array_count(graph->plots);
}

static inline int kp_span_end(kp_span span) { return span.first + span.count; }

static inline kp_span kp_polygon_edges(const kp_graph *graph, int polygon) {
  return (kp_span){graph->sheet.polygons[polygon].first, graph->sheet.polygons[polygon].count};
}

// Where an exit starts.
static inline kp_place kp_exit_entrance(const kp_graph *graph, int exit) {
  return (kp_place){graph->exits[exit ^ 1].to, graph->exits[exit ^ 1].polygon};
}

static inline double kp_polygon_cost(const kp_graph *graph, const kp_rules *rules, int polygon) {
  return rules->costs[graph->sheet.polygons[polygon].zone];
}

static inline bool kp_may_enter(const kp_graph *graph, const kp_rules *rules, int polygon) {
  return !(rules->barred >> graph->sheet.polygons[polygon].zone & 1);
}

static inline bool kp_may_take(const kp_graph *graph, const kp_rules *rules, const kp_exit *exit) {
  return exit->polygon >= 0 && !exit->is_shut && !(rules->barred & kp_link_bit(exit->kind)) &&
         kp_may_enter(graph, rules, exit->polygon);
}

static inline kp_vec3 kp_place_position(const kp_graph *graph, kp_place place) {
  const kp_ground *ground = &graph->sheet.polygons[place.polygon].ground;
  return kp_plan_at_height(place.point, kp_ground_height(ground, place.point));
}

// graph.c. Building starts from all zero: add the tiles, connect, add the links, list their exits,
// and find the dead ends.
void kp_graph_add_tile(kp_graph *graph, const kp_sheet *sheet, int tile);
void kp_graph_connect(kp_graph *graph, float rise);
void kp_graph_add_link(kp_graph *graph, const kp_link *link, uint32_t id, kp_range range);
void kp_graph_list_exits(kp_graph *graph);
void kp_graph_free(kp_graph *graph); // Leaves it all zero.
kp_rules kp_graph_rules(const kp_graph *graph, const kp_profile *profile);

// Makes a polygon's edges and its box from its corners, with no twins yet.
void kp_graph_list_edges(kp_graph *graph, int polygon);

// Pairs the edges in the span that have a polygon across.
void kp_graph_find_twins(kp_graph *graph, kp_span edges);

// Leaves in `queue` every polygon, in an order that does not depend on earlier changes.
void kp_graph_list_polygons(kp_graph *graph);

// dead_ends.c
void kp_graph_find_dead_ends(kp_graph *graph);

// turns.c: for all the corners of the plots in `queue`.
void kp_graph_find_turns(kp_graph *graph);

// recut.c. A change is: spoil the plots that it can reach, apply every cutter, and mend. A cutter
// counts only for the plots that its own reach would spoil.
void kp_graph_spoil(kp_graph *graph, kp_bounds reach);
void kp_graph_cut(kp_graph *graph, const kp_cutter *cutter, kp_bounds reach);
void kp_graph_mend(kp_graph *graph, kp_range link_range);

// pieces.c: puts the plot's pieces in place of those that it had, and then joins them to the rest.
// Every plot beside one that was cut again is laid before any is joined.
void kp_graph_lay_plot(kp_graph *graph, int plot);
void kp_graph_join_rim(kp_graph *graph, int rim);
bool kp_graph_lies_on(const kp_graph *graph, int edge, int rim);

// islands.c
void kp_graph_forget_islands(kp_graph *graph);
const kp_islands *kp_graph_islands(kp_graph *graph, const kp_rules *rules); // Until the next call.

// Whether a body can get from one polygon to another or, with KP_BOTH_WAYS, they share an island.
bool kp_graph_leads(kp_graph *graph, const kp_rules *rules, int from, int to, kp_flow flow);

// Starts a flood: empties `queue`, and leaves no polygon marked.
void kp_graph_begin_flood(kp_graph *graph);

static inline void kp_graph_flood_into(kp_graph *graph, int polygon) {
  if (graph->marks[polygon] == graph->mark) return;
  graph->marks[polygon] = graph->mark;
  arrput(graph->queue, polygon);
}

// Leaves in `queue` the polygons that a body can get to from this one.
void kp_graph_flood(kp_graph *graph, const kp_rules *rules, int start, kp_flow flow);

// locate.c

// Leaves in `queue` the plots whose boxes touch this one.
void kp_graph_gather(kp_graph *graph, kp_plan_box box);

static inline bool kp_polygon_contains(const kp_graph *graph, int polygon, kp_plan point) {
  const kp_edge *edges = &graph->edges[graph->sheet.polygons[polygon].first];
  int count = graph->sheet.polygons[polygon].count;
  for (int i = 0, previous = count - 1; i < count; previous = i++) {
    if (kp_plan_side(edges[previous].point, edges[i].point, point) < 0) return false;
  }
  return true;
}

// The piece of a plot that holds the point and that the body may enter, or -1.
static inline int kp_graph_piece_at(const kp_graph *graph, const kp_rules *rules, int plot,
                                    kp_plan point) {
  kp_span pieces = graph->plots[plot].pieces;
  for (int piece = pieces.first; piece < kp_span_end(pieces); piece++) {
    if (kp_polygon_contains(graph, piece, point) && kp_may_enter(graph, rules, piece)) return piece;
  }
  return -1;
}

kp_plan kp_polygon_closest(const kp_graph *graph, int polygon, kp_plan point);
kp_place kp_graph_nearest(const kp_graph *graph, const kp_rules *rules, kp_vec3 point,
                          kp_range range);
kp_place kp_graph_nearest_flooded(const kp_graph *graph, kp_vec3 point);
bool kp_graph_is_unknown(const kp_graph *graph, kp_bounds bounds);

// The ground under a body's feet, or else the nearest. Nowhere if the point is in an unloaded tile.
kp_place kp_graph_locate(const kp_graph *graph, const kp_rules *rules, kp_vec3 point,
                         const kp_range *range);

// What kp_graph_locate looks at first.
static inline kp_bounds kp_range_column(kp_range range, kp_vec3 point) {
  return (kp_bounds){{point.x, point.y - (float)range.below, point.z},
                     {point.x, point.y + (float)range.above, point.z}};
}

#endif
