// Polyanya (Cui, Harabor and Grastien, IJCAI 2017): A* over the cones that can be seen through the
// edges of polygons from the corners at which a path turns. It finds the true shortest path.
//
// A link, and each of some points along the border of an area of another cost, is a place to head
// for and then to look round from afresh.
#ifndef KP_NAV_MESH_SEARCH_H
#define KP_NAV_MESH_SEARCH_H

#include "nav/mesh/navmesh.h"

// A point at which a path turns.
typedef struct kp_root {
  kp_plan point;
  double cost;
  double rate; // The cost of a metre from here on.
  int parent;  // The root before it, or -1.
  int view;    // The one whose polygon holds it.
  int turn;    // Its entry among the search's records, or -1.
  int exit;    // The one that led here, or -1.
} kp_root;

// What a root sees of a polygon.
typedef struct kp_view {
  kp_plan right, left; // The sides of the cone, unless it is whole.
  int root;
  int parent; // The view of the polygon before, or -1.
  int polygon;
  int edge;   // The polygon's own, through which it is entered; or -1.
  bool whole; // The root is on the polygon, and sees all of it.
} kp_view;

typedef struct kp_queued_view {
  double estimate;
  int view;
} kp_queued_view;

// The cheapest way yet to a turn, an exit or a point of a border.
typedef struct kp_record {
  double cost;
  uint32_t stamp;
} kp_record;

typedef struct kp_mesh_search {
  kp_graph *graph;
  const kp_path_request *request;
  kp_rules rules;
  kp_place start, goal;
  bool partial;
  uint32_t goal_order;
  bool skips_dead_ends;
  double shortcut_bound; // No path that uses a link faster than walking costs less from there on.

  kp_root *roots;
  kp_view *views;
  kp_queued_view *heap;
  int arrival; // The root at the goal of the best path so far, or -1.

  kp_record *records; // For the turns, then for the exits, then for borders as they are met.
  int exit_records;   // Where those for the exits start.
  kp_record *borders; // By edge: `cost` holds the index of its first record.
  uint32_t stamp;

  int *trail; // For laying the path on the ground.
} kp_mesh_search;

// search.c, for the kind.
kp_status kp_mesh_search_begin(kp_space *space, const kp_path_request *request, void **state,
                               kp_error *error);
kp_status kp_mesh_search_advance(kp_space *space, void *state, int64_t *budget, kp_path *path,
                                 kp_error *error);
void kp_mesh_search_end(kp_space *space, void *state);
void kp_mesh_search_free(kp_mesh_search *search); // Takes NULL.

// polyanya.c
void kp_polyanya_start(kp_mesh_search *search);

// True once the search is over: `arrival` is then the best there is, or -1.
bool kp_polyanya_run(kp_mesh_search *search, int64_t *budget);

// refract.c: moves the places at which the best path crosses into areas of other costs.
void kp_mesh_search_refract(kp_mesh_search *search);

// drape.c: lays the path that ends at `arrival` on the ground.
void kp_mesh_search_write_path(kp_mesh_search *search, kp_path *path);

#endif
