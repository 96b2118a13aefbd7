// Turns the corners that a search found into a path: cell by cell, or with its corners cut.
#include <stdlib.h>

#include "nav/lattice/lattice.h"

void kp_route_free(kp_route *route) {
  arrfree(route->corners);
  arrfree(route->waypoints);
}

// A cell's centre comes back from floats a little off.
static bool is_same_spot(const kp_lattice *lattice, kp_spot a, kp_spot b) {
  return 4 * kp_spot_squared_distance(a, b) <= lattice->cells->slack * lattice->cells->slack;
}

static inline void add_waypoint(kp_route *route, const kp_lattice *lattice, kp_spot spot) {
  int count = kp_array_count(route->waypoints);
  double cost = 0;
  if (count > 0) {
    const kp_waypoint *last = &route->waypoints[count - 1];
    if (is_same_spot(lattice, last->spot, spot)) return;
    if (!lattice->uniform) cost = last->cost + kp_lattice_cost(lattice, last->spot, spot);
  }
  *arraddnptr(route->waypoints, 1) = (kp_waypoint){spot, cost, count + 1};
}

static kp_spot settled(const kp_lattice *lattice, const kp_footing *footing) {
  kp_spot node = kp_spot_of_node(lattice, footing->node);
  return is_same_spot(lattice, node, footing->spot) ? node : footing->spot;
}

// Adds `steps` evenly spaced points, of which the last is `to`.
static void add_points(kp_path *path, const kp_cell_space *cells, kp_spot from, kp_spot to,
                       int steps) {
  kp_spot step = {(to.x - from.x) / steps, (to.y - from.y) / steps, (to.z - from.z) / steps};
  kp_path_point *points = arraddnptr(path->points, steps);
  bool afloat = cells->space.kind->afloat;
  path->count += steps;
  for (int i = steps - 1; i >= 0; i--) {
    points[i] = (kp_path_point){kp_point_of_spot(cells, to), .afloat = afloat};
    to = (kp_spot){to.x - step.x, to.y - step.y, to.z - step.z};
  }
}

static int moves_between(kp_spot from, kp_spot to) {
  int across = kp_most((int)fabs(to.x - from.x), (int)fabs(to.z - from.z));
  return kp_most(kp_most(across, (int)fabs(to.y - from.y)), 1);
}

void kp_route_finish(kp_route *route, const kp_lattice *lattice, bool smooth, kp_path *path) {
  kp_array_clear(route->waypoints);
  add_waypoint(route, lattice, settled(lattice, &route->start));
  for (int i = kp_array_count(route->corners) - 1; i >= 0; i--) {
    add_waypoint(route, lattice, kp_spot_of_node(lattice, route->corners[i]));
  }
  add_waypoint(route, lattice, settled(lattice, &route->goal));
  arrlast(route->waypoints).next = 0;
  if (smooth) kp_smooth(lattice, &route->waypoints);
  const kp_waypoint *waypoints = route->waypoints;

  const kp_cell_space *cells = lattice->cells;
  add_points(path, cells, waypoints[0].spot, waypoints[0].spot, 1);
  for (int i = 0; waypoints[i].next; i = waypoints[i].next) {
    kp_spot from = waypoints[i].spot;
    kp_spot to = waypoints[waypoints[i].next].spot;
    add_points(path, cells, from, to, smooth ? 1 : moves_between(from, to));
    path->length += kp_spot_distance(from, to) * cells->layout.cell;
    path->cost += kp_lattice_cost(lattice, from, to) * cells->layout.cell;
  }
  path->partial = route->partial;
}
