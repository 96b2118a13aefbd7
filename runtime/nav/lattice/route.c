// Turns the corners that a search found into a path: cell by cell, or with its corners cut.
#include <stdlib.h>

#include "nav/lattice/lattice.h"

// In cells. Keeps rounding from deciding between two equally good ways.
#define TIE 1e-7

typedef struct kp_waypoint {
  kp_spot spot;
  double cost; // From the start, by way of every waypoint.
  int next;    // The next one that the path keeps.
} kp_waypoint;

void kp_route_free(kp_route *route) {
  arrfree(route->corners);
  arrfree(route->waypoints);
}

static double cost_between(const kp_lattice *lattice, kp_spot from, kp_spot to) {
  if (lattice->uniform) return kp_spot_distance(from, to) * lattice->least_cost;
  return lattice->cells->lattice_kind->line_cost(lattice, from, to);
}

static void add_waypoint(kp_route *route, const kp_lattice *lattice, kp_spot spot) {
  int count = kp_array_count(route->waypoints);
  kp_waypoint added = {spot, 0, count + 1};
  if (count > 0) {
    const kp_waypoint *last = &route->waypoints[count - 1];
    // A cell's centre comes back from floats a little off.
    if (kp_spot_distance(last->spot, spot) <= lattice->cells->slack / 2) return;
    added.cost = last->cost + cost_between(lattice, last->spot, spot);
  }
  arrput(route->waypoints, added);
}

static kp_spot settled(const kp_lattice *lattice, const kp_footing *footing) {
  kp_spot node = kp_spot_of_node(lattice, footing->node);
  return kp_spot_distance(node, footing->spot) <= lattice->cells->slack / 2 ? node : footing->spot;
}

static bool is_shortcut(const kp_lattice *lattice, const kp_waypoint *from, const kp_waypoint *to) {
  if (!kp_lattice_can_plan(lattice, from->spot, to->spot)) return false;
  return lattice->uniform ||
         cost_between(lattice, from->spot, to->spot) <= to->cost - from->cost + TIE;
}

// From each kept waypoint, skips ahead for as long as the way is straight.
static void cut_corners(const kp_lattice *lattice, kp_waypoint *waypoints, int count) {
  for (int from = 0; from < count - 1; from = waypoints[from].next) {
    int to = from + 1;
    while (to + 1 < count && is_shortcut(lattice, &waypoints[from], &waypoints[to + 1])) to++;
    waypoints[from].next = to;
  }
}

// Skipping ahead overshoots the corner that forced a turn. This moves the turn after `from` back to
// whichever skipped waypoint gives the shortest way.
static void tighten_turn(const kp_lattice *lattice, kp_waypoint *waypoints, int from) {
  int turn = waypoints[from].next;
  int to = waypoints[turn].next;
  kp_spot first = waypoints[from].spot;
  kp_spot last = waypoints[to].spot;
  double shortest =
      kp_spot_distance(first, waypoints[turn].spot) + kp_spot_distance(waypoints[turn].spot, last);
  for (int other = turn - 1; other > from; other--) {
    kp_spot spot = waypoints[other].spot;
    double length = kp_spot_distance(first, spot) + kp_spot_distance(spot, last);
    if (length >= shortest - TIE) continue;
    if (!kp_lattice_can_plan(lattice, spot, last)) return;
    if (other > from + 1 && !kp_lattice_can_plan(lattice, first, spot)) continue;
    shortest = length;
    waypoints[from].next = other;
    waypoints[other].next = to;
  }
}

static void straighten(const kp_lattice *lattice, kp_waypoint *waypoints, int count) {
  if (count > 2 && is_shortcut(lattice, &waypoints[0], &waypoints[count - 1])) {
    waypoints[0].next = count - 1;
    return;
  }
  cut_corners(lattice, waypoints, count);
  if (!lattice->uniform) return;
  for (int from = 0; waypoints[from].next < count - 1; from = waypoints[from].next) {
    tighten_turn(lattice, waypoints, from);
  }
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
  kp_waypoint *waypoints = route->waypoints;
  int count = kp_array_count(waypoints);
  if (smooth) straighten(lattice, waypoints, count);

  const kp_cell_space *cells = lattice->cells;
  add_points(path, cells, waypoints[0].spot, waypoints[0].spot, 1);
  for (int i = 0; i < count - 1; i = waypoints[i].next) {
    kp_spot from = waypoints[i].spot;
    kp_spot to = waypoints[waypoints[i].next].spot;
    add_points(path, cells, from, to, smooth ? 1 : moves_between(from, to));
    path->length += kp_spot_distance(from, to) * cells->layout.cell;
    path->cost += cost_between(lattice, from, to) * cells->layout.cell;
  }
  path->partial = route->partial;
}
