// The loaded tiles and the links of a navmesh, joined into the one structure that queries read.
#ifndef KP_NAV_MESH_GRAPH_H
#define KP_NAV_MESH_GRAPH_H

#include "kipup/nav/navmesh.h"
#include "nav/mesh/bins.h"
#include "nav/mesh/sheet.h"

// Edge n starts at the sheet's corner n.
typedef struct kp_edge {
  kp_plan point;
  int next;
  int twin; // The same edge in the polygon across, or -1 at a wall.
  int polygon;
  int turn; // The number of its start, if a shortest path can turn there; or -1.
  // Only a goal whose polygon's `order` is in this range is worth crossing for. It may wrap round.
  uint32_t first_order, orders;
} kp_edge;

// One direction of a link.
typedef struct kp_exit {
  kp_plan from, to;
  int polygon; // Where it leads, or -1 if that is not loaded.
  int next;    // The next from the same polygon, or -1.
  double cost;
  uint32_t id;
  kp_link_kind kind;
  bool backwards; // Against a one-way link, so it only tells what is joined.
} kp_exit;

typedef struct kp_polygon_facts {
  uint32_t order;
  int exits;
  bool borders_unknown;
} kp_polygon_facts;

// What a profile may use, and at what cost.
typedef struct kp_rules {
  double costs[KP_ZONE_COUNT]; // INFINITY where it may not go.
  double least_cost;           // Of the zones that the graph has.
  bool uniform;                // Those that it may enter all cost the same.
  uint32_t barred;             // A bit for each such zone, and then for each kind of link.
} kp_rules;

// What is joined to what, for bodies that are barred from the same things.
typedef struct kp_islands {
  uint32_t barred;
  int *labels;          // By polygon.
  bool *border_unknown; // By label.
} kp_islands;

typedef struct kp_graph {
  kp_sheet sheet;
  kp_edge *edges;
  kp_polygon_facts *facts;
  kp_exit *exits;
  int turn_count;
  uint32_t present; // The zones and kinds of link that it has, as in kp_rules.

  kp_plan_box *boxes; // Of the polygons.
  kp_bins bins;
  kp_bounds *unknown; // Of the tiles that are not loaded.
  kp_bins unknown_bins;

  // Worked out when first needed.
  kp_islands *islands;
  double *box_areas; // Summed up to each polygon.

  // For floods.
  uint32_t *marks, mark;
  int *queue;
} kp_graph;

// A point of a polygon.
typedef struct kp_place {
  kp_plan point;
  int polygon; // -1 for nowhere.
} kp_place;

// How far from a point to look for the ground.
typedef struct kp_range {
  double across, below, above;
  double distance; // In a straight line.
} kp_range;

static inline uint32_t kp_link_bit(kp_link_kind kind) { return 1U << (KP_ZONE_COUNT + kind); }

static inline int kp_graph_polygon_count(const kp_graph *graph) {
  return kp_array_count(graph->sheet.polygons);
}

static inline double kp_polygon_cost(const kp_graph *graph, const kp_rules *rules, int polygon) {
  return rules->costs[graph->sheet.polygons[polygon].zone];
}

static inline bool kp_may_enter(const kp_graph *graph, const kp_rules *rules, int polygon) {
  return !(rules->barred >> graph->sheet.polygons[polygon].zone & 1);
}

static inline bool kp_may_take(const kp_graph *graph, const kp_rules *rules, const kp_exit *exit) {
  return exit->polygon >= 0 && !(rules->barred & kp_link_bit(exit->kind)) &&
         kp_may_enter(graph, rules, exit->polygon);
}

static inline kp_vec3 kp_place_position(const kp_graph *graph, kp_place place) {
  const kp_ground *ground = &graph->sheet.polygons[place.polygon].ground;
  return kp_plan_at_height(place.point, kp_ground_height(ground, place.point));
}

// graph.c. Building is: fill `sheet` and `unknown`, connect, add the links, and find the dead ends.
void kp_graph_connect(kp_graph *graph, float rise);
void kp_graph_add_link(kp_graph *graph, const kp_link *link, uint32_t id, kp_range range);
void kp_graph_free(kp_graph *graph);
kp_rules kp_graph_rules(const kp_graph *graph, const kp_profile *profile);

// islands.c
void kp_graph_find_dead_ends(kp_graph *graph);
void kp_graph_forget_islands(kp_graph *graph);
const kp_islands *kp_graph_islands(kp_graph *graph, const kp_rules *rules); // Until the next call.

// Starts a flood: empties `queue`, and leaves no polygon marked.
void kp_graph_begin_flood(kp_graph *graph);

static inline void kp_graph_flood_into(kp_graph *graph, int polygon) {
  if (graph->marks[polygon] == graph->mark) return;
  graph->marks[polygon] = graph->mark;
  arrput(graph->queue, polygon);
}

// Leaves in `queue` the polygons that a body can get to from this one.
void kp_graph_flood(kp_graph *graph, const kp_rules *rules, int start, bool both_ways);

// locate.c
bool kp_polygon_contains(const kp_graph *graph, int polygon, kp_plan point);
kp_plan kp_polygon_closest(const kp_graph *graph, int polygon, kp_plan point);
kp_place kp_graph_nearest(const kp_graph *graph, const kp_rules *rules, kp_vec3 point,
                          kp_range range);
kp_place kp_graph_nearest_flooded(const kp_graph *graph, kp_vec3 point);
bool kp_graph_is_unknown(const kp_graph *graph, kp_bounds bounds);

// The ground under a body's feet, or else the nearest. Nowhere if the point is in an unloaded tile.
kp_place kp_graph_locate(const kp_graph *graph, const kp_rules *rules, kp_vec3 point,
                         kp_range range);

// What kp_graph_locate looks at first.
static inline kp_bounds kp_range_column(kp_range range, kp_vec3 point) {
  return (kp_bounds){{point.x, point.y - (float)range.below, point.z},
                     {point.x, point.y + (float)range.above, point.z}};
}

#endif
