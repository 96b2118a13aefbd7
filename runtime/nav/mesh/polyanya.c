// A cone's sides are the directions of real corners, and never of computed crossings, so rounding
// does not build up along a path.
#include "nav/mesh/search.h"

// Of a cross product: above its rounding 10 km from the origin, and below any real angle.
#define STRAIGHT 1e-8

// Costs that differ by less are equal.
#define SAME_COST 1e-9

// A path crosses into an area of another cost at points about this many metres apart.
#define BORDER_SPACING 0.5
enum { MOST_BORDER_POINTS = 64, MOST_CONES_IN_A_ROUND = 64 };

static inline void push(kp_mesh_search *search, double estimate, int view) {
  int at = kp_array_count(search->heap);
  (void)arraddnptr(search->heap, 1);
  kp_queued_view *heap = search->heap;
  for (; at > 0 && heap[(at - 1) / 2].estimate >= estimate; at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = (kp_queued_view){estimate, view};
}

static inline int pop(kp_mesh_search *search) {
  kp_queued_view *heap = search->heap;
  int view = heap[0].view, at = 0;
  kp_queued_view last = arrpop(heap);
  int count = kp_array_count(heap);
  for (int child = 1; child < count; at = child, child = 2 * at + 1) {
    child += heap[child + 1].estimate < heap[child].estimate; // `last` is still there, at the end.
    if (last.estimate <= heap[child].estimate) break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  return view;
}

static inline double record_cost(const kp_mesh_search *search, int index) {
  return search->records[index].stamp == search->stamp ? search->records[index].cost : INFINITY;
}

// Whether this is the cheapest way yet to one of the records, which it then becomes.
static inline bool sets_record(kp_mesh_search *search, int index, double cost) {
  kp_record *record = &search->records[index];
  if (record->stamp == search->stamp && cost >= record->cost - SAME_COST) return false;
  *record = (kp_record){cost, search->stamp};
  return true;
}

static inline double cost_via(const kp_mesh_search *search, int root, kp_plan point) {
  const kp_root *from = &search->roots[root];
  return from->cost + from->rate * kp_plan_distance(from->point, point);
}

static inline int add_root(kp_mesh_search *search, int parent, int view, kp_plan point, double cost,
                           int turn) {
  kp_root root = {point, cost, search->roots[parent].rate, parent, view, turn, -1};
  arrput(search->roots, root);
  return kp_array_count(search->roots) - 1;
}

// A new root at the start of an edge, or -1 if no shortest path turns there this way.
static inline int turn_at(kp_mesh_search *search, int root, int view, const kp_edge *edge) {
  if (edge->turn < 0) return -1;
  double cost = cost_via(search, root, edge->point);
  return sets_record(search, edge->turn, cost)
             ? add_root(search, root, view, edge->point, cost, edge->turn)
             : -1;
}

static inline bool is_worth_crossing(const kp_mesh_search *search, const kp_edge *edge) {
  return edge->twin >= 0 &&
         (search->goal_order - edge->first_order < edge->orders || !search->skips_dead_ends);
}

static inline void add_whole_view(kp_mesh_search *search, int root, int parent, int polygon,
                                  int edge) {
  arrput(
      search->views,
      ((kp_view){.root = root, .parent = parent, .polygon = polygon, .edge = edge, .whole = true}));
}

static int first_border_record(kp_mesh_search *search, int edge, int count) {
  kp_record *border = &search->borders[edge];
  if (border->stamp != search->stamp) {
    *border = (kp_record){(double)arrlen(search->records), search->stamp};
    memset(arraddnptr(search->records, count), 0, (size_t)count * sizeof(kp_record));
  }
  return (int)border->cost;
}

// Starts afresh, at the other cost, from each point of the border that is in the view.
static void cross_border(kp_mesh_search *search, const kp_view *view, double rate) {
  const kp_edge *edge = &search->graph->edges[view->edge];
  kp_plan from = edge->point, to = search->graph->edges[edge->next].point;
  int last = (int)kp_least(kp_plan_distance(from, to) / BORDER_SPACING + 1, MOST_BORDER_POINTS);
  int records = first_border_record(search, view->edge, last + 1);
  for (int i = 0; i <= last; i++) {
    kp_plan point = i == last ? to : kp_plan_lerp(from, to, (double)i / last);
    kp_plan offset = kp_plan_minus(point, search->roots[view->root].point);
    if (!view->whole && (kp_plan_cross(view->right, offset) < -STRAIGHT ||
                         kp_plan_cross(view->left, offset) > STRAIGHT))
      continue;
    double cost = cost_via(search, view->root, point);
    if (!sets_record(search, records + i, cost)) continue;
    int root = add_root(search, view->root, view->parent, point, cost, records + i);
    search->roots[root].rate = rate;
    add_whole_view(search, root, view->parent, view->polygon, view->edge);
  }
}

static inline void add_view(kp_mesh_search *search, kp_view view) {
  view.polygon = search->graph->edges[view.edge].polygon;
  if (search->rules.barred || !search->rules.uniform) {
    double rate = kp_polygon_cost(search->graph, &search->rules, view.polygon);
    if (rate != search->roots[view.root].rate) {
      if (rate != INFINITY) cross_border(search, &view, rate);
      return;
    }
  }
  arrput(search->views, view);
}

static inline void add_cone(kp_mesh_search *search, int root, int parent, const kp_edge *edge,
                            kp_plan right, kp_plan left) {
  add_view(search, (kp_view){right, left, root, parent, -1, edge->twin, false});
}

// A root at a corner with no wall would otherwise go round and round it. Only rounding puts a cone
// in such a round, so many of them mean polygons that overlap, as in a damaged file.
static bool has_come_round(const kp_mesh_search *search, int root, int parent, int polygon) {
  int cones = 0;
  for (int at = parent; at >= 0 && search->views[at].root == root; at = search->views[at].parent) {
    cones += !search->views[at].whole;
    if (search->views[at].polygon == polygon || cones > MOST_CONES_IN_A_ROUND) return true;
  }
  return false;
}

// The root is on the edge's line, so it sees nothing through it from afar.
static void look_along(kp_mesh_search *search, int root, int parent, const kp_edge *edge) {
  const kp_edge *edges = search->graph->edges, *next = &edges[edge->next];
  kp_plan right = kp_plan_minus(edge->point, search->roots[root].point);
  kp_plan left = kp_plan_minus(next->point, search->roots[root].point);
  if (kp_plan_dot(right, left) > STRAIGHT) {
    root = turn_at(search, root, parent,
                   kp_plan_dot(right, right) < kp_plan_dot(left, left) ? edge : next);
    if (root < 0) return;
  } else if (has_come_round(search, root, parent, edges[edge->twin].polygon)) {
    return;
  }
  add_view(search, (kp_view){.root = root, .parent = parent, .edge = edge->twin, .whole = true});
}

// Looks through the whole of an edge, from a root on its polygon.
static inline void look_through(kp_mesh_search *search, int root, int parent, const kp_edge *edge) {
  kp_plan right = kp_plan_minus(edge->point, search->roots[root].point);
  kp_plan left = kp_plan_minus(search->graph->edges[edge->next].point, search->roots[root].point);
  if (kp_plan_cross(right, left) > STRAIGHT)
    add_cone(search, root, parent, edge, right, left);
  else
    look_along(search, root, parent, edge);
}

static void expand_whole(kp_mesh_search *search, int index, const kp_view *view) {
  const kp_polygon *polygon = &search->graph->sheet.polygons[view->polygon];
  // A path that has crossed a border may follow it, and then cross back.
  int behind = search->roots[view->root].turn < search->exit_records ? view->edge : -1;
  for (int at = polygon->first; at < polygon->first + polygon->count; at++) {
    const kp_edge *edge = &search->graph->edges[at];
    if (at != behind && is_worth_crossing(search, edge))
      look_through(search, view->root, index, edge);
  }
}

// A corner of the edge that a cone enters by. What the cone misses on that side is seen from there.
typedef struct flank {
  const kp_edge *corner;
  bool is_touched; // By the cone, without which no path in the cone turns there.
  int root;        // Or -1; or UNTRIED.
} flank;

enum { UNTRIED = -2 };

static inline bool has_root(kp_mesh_search *search, flank *side, int root, int view) {
  if (side->root == UNTRIED)
    side->root = side->is_touched ? turn_at(search, root, view, side->corner) : -1;
  return side->root >= 0;
}

// For an edge that is not in the cone. One that lies along the cone's side is reached directly.
static inline void look_past(kp_mesh_search *search, flank *side, int root, int view,
                             const kp_edge *edge, bool is_along) {
  if (is_along)
    look_along(search, root, view, edge);
  else if (has_root(search, side, root, view))
    look_through(search, side->root, view, edge);
}

static inline void expand_cone(kp_mesh_search *search, int index, const kp_view *view) {
  const kp_edge *edges = search->graph->edges, *entry = &edges[view->edge],
                *first = &edges[entry->next];
  kp_plan origin = search->roots[view->root].point;
  flank right = {
      first, kp_plan_cross(view->right, kp_plan_minus(first->point, origin)) >= -STRAIGHT, UNTRIED};
  flank left = {entry, kp_plan_cross(view->left, kp_plan_minus(entry->point, origin)) <= STRAIGHT,
                UNTRIED};
  for (const kp_edge *edge = first; edge != entry; edge = &edges[edge->next]) {
    if (!is_worth_crossing(search, edge)) continue;
    kp_plan start = kp_plan_minus(edge->point, origin),
            end = kp_plan_minus(edges[edge->next].point, origin);
    bool starts_outside = kp_plan_cross(view->right, start) < -STRAIGHT;
    bool ends_outside = kp_plan_cross(view->left, end) > STRAIGHT;
    double end_from_right = kp_plan_cross(view->right, end),
           start_from_left = kp_plan_cross(view->left, start);
    if (end_from_right <= STRAIGHT) {
      look_past(search, &right, view->root, index, edge,
                !starts_outside && end_from_right >= -STRAIGHT);
    } else if (start_from_left >= -STRAIGHT) {
      look_past(search, &left, view->root, index, edge,
                !ends_outside && start_from_left <= STRAIGHT);
    } else {
      add_cone(search, view->root, index, edge, starts_outside ? view->right : start,
               ends_outside ? view->left : end);
      if (starts_outside && has_root(search, &right, view->root, index)) {
        add_cone(search, right.root, index, edge, kp_plan_minus(edge->point, first->point),
                 view->right);
      }
      if (ends_outside && has_root(search, &left, view->root, index)) {
        add_cone(search, left.root, index, edge, view->left,
                 kp_plan_minus(edges[edge->next].point, entry->point));
      }
    }
  }
}

// Where one side of a cone meets the edge that it looks through.
static inline kp_plan window_end(kp_plan origin, kp_plan side, kp_plan from, kp_plan along) {
  double slant = kp_plan_cross(side, along);
  if (slant == 0) return from;
  double fraction = kp_between(kp_plan_cross(kp_plan_minus(origin, from), side) / -slant, 0, 1);
  return kp_plan_along(from, along, fraction);
}

// Whether the way from the root through the cone to a point behind its edge has to bend, and where.
static inline bool find_bend(const kp_mesh_search *search, const kp_view *view, kp_plan point,
                             kp_plan *bend) {
  kp_plan origin = search->roots[view->root].point, offset = kp_plan_minus(point, origin);
  bool on_right = kp_plan_cross(view->right, offset) < 0;
  if (!on_right && kp_plan_cross(view->left, offset) <= 0) return false;
  const kp_edge *edge = &search->graph->edges[view->edge];
  kp_plan along = kp_plan_minus(search->graph->edges[edge->next].point, edge->point);
  *bend = window_end(origin, on_right ? view->right : view->left, edge->point, along);
  return true;
}

// No path to the goal through the view costs less.
static inline double estimate(const kp_mesh_search *search, const kp_view *view) {
  const kp_root *root = &search->roots[view->root];
  kp_plan goal = search->goal.point, bend = root->point;
  double ahead = 0;
  if (!view->whole) {
    const kp_edge *edge = &search->graph->edges[view->edge];
    kp_plan along = kp_plan_minus(search->graph->edges[edge->next].point, edge->point);
    double side = kp_plan_cross(along, kp_plan_minus(goal, edge->point));
    // A goal on the near side is as far, through the edge, as its mirror image.
    if (side < 0)
      goal =
          kp_plan_along(goal, (kp_plan){-along.z, along.x}, -2 * side / kp_plan_dot(along, along));
    if (find_bend(search, view, goal, &bend)) ahead = kp_plan_distance(root->point, bend);
  }
  ahead += kp_plan_distance(bend, goal);
  return root->cost + kp_least(ahead * search->rules.least_cost, search->shortcut_bound);
}

// A new root at a point of the view's polygon, or -1 if that would cost `limit` or more.
static int head_for(kp_mesh_search *search, int index, kp_plan point, double limit) {
  const kp_view *view = &search->views[index];
  int root = view->root;
  kp_plan bend = search->roots[root].point;
  bool bends = !view->whole && find_bend(search, view, point, &bend);
  double bend_cost = cost_via(search, root, bend);
  double cost = bend_cost + search->roots[root].rate * kp_plan_distance(bend, point);
  if (cost >= limit - SAME_COST) return -1;
  // A point on the cone's very side needs no bend, whatever rounding says.
  if (bends && cost > cost_via(search, root, point) + SAME_COST)
    root = add_root(search, root, view->parent, bend, bend_cost, -1);
  return add_root(search, root, index, point, cost, -1);
}

// Whether the best way to a point of the view's polygon can be through this view. One that has to
// bend does so at a corner, and only if no other way to that corner is cheaper.
static inline bool can_lead_to(const kp_mesh_search *search, const kp_view *view, kp_plan point) {
  if (view->whole) return true;
  const kp_edge *edges = search->graph->edges, *corner = &edges[view->edge];
  kp_plan origin = search->roots[view->root].point, offset = kp_plan_minus(point, origin);
  if (kp_plan_cross(view->right, offset) < -STRAIGHT) {
    corner = &edges[corner->next];
    if (kp_plan_cross(view->right, kp_plan_minus(corner->point, origin)) < -STRAIGHT) return false;
  } else if (kp_plan_cross(view->left, offset) > STRAIGHT) {
    if (kp_plan_cross(view->left, kp_plan_minus(corner->point, origin)) > STRAIGHT) return false;
  } else {
    return true;
  }
  return corner->turn >= 0 && cost_via(search, view->root, corner->point) <=
                                  record_cost(search, corner->turn) + SAME_COST;
}

static void take_exits(kp_mesh_search *search, int index, int first) {
  const kp_graph *graph = search->graph;
  for (int at = first; at >= 0 && !graph->exits[at].backwards; at = graph->exits[at].next) {
    const kp_exit *exit = &graph->exits[at];
    kp_place from = kp_exit_entrance(graph, at);
    if (from.polygon != search->views[index].polygon ||
        !can_lead_to(search, &search->views[index], from.point) ||
        !kp_may_take(graph, &search->rules, exit))
      continue;
    int record = search->exit_records + at;
    double toll = at < graph->first_drop
                      ? exit->cost
                      : exit->cost * kp_polygon_cost(graph, &search->rules, from.polygon);
    int entrance = head_for(search, index, from.point, record_cost(search, record) - toll);
    if (entrance < 0) continue;
    double cost = search->roots[entrance].cost + toll;
    search->records[record] = (kp_record){cost, search->stamp};
    int root = add_root(search, entrance, kp_array_count(search->views), exit->to, cost, record);
    search->roots[root].rate = kp_polygon_cost(graph, &search->rules, exit->polygon);
    search->roots[root].exit = at;
    add_whole_view(search, root, -1, exit->polygon, -1);
  }
}

static inline double best_cost(const kp_mesh_search *search) {
  return search->arrival < 0 ? INFINITY : search->roots[search->arrival].cost;
}

static inline void expand(kp_mesh_search *search, int index) {
  kp_view view = search->views[index];
  if (view.polygon == search->goal.polygon) {
    int arrival = head_for(search, index, search->goal.point, best_cost(search));
    if (arrival >= 0) search->arrival = arrival;
    if (search->skips_dead_ends) return; // Nothing beats the straight line from here.
  }
  int exits = search->graph->exits ? search->graph->facts[view.polygon].exits : -1;
  if (exits >= 0) take_exits(search, index, exits);
  if (view.whole)
    expand_whole(search, index, &view);
  else
    expand_cone(search, index, &view);
}

static inline bool is_outdone(const kp_mesh_search *search, int view) {
  const kp_root *root = &search->roots[search->views[view].root];
  return root->turn >= 0 && search->records[root->turn].cost < root->cost;
}

bool kp_polyanya_run(kp_mesh_search *search, int64_t *budget) {
  while (arrlen(search->heap) > 0 && search->heap[0].estimate < best_cost(search) - SAME_COST) {
    if (*budget <= 0) return false;
    int view = pop(search);
    if (is_outdone(search, view)) continue;
    // A view with one successor leaves no choice to queue.
    int first = 0;
    do {
      first = kp_array_count(search->views);
      expand(search, view);
      view = first;
    } while (--*budget > 0 && arrlen(search->views) == first + 1);
    for (; view < kp_array_count(search->views); view++)
      push(search, estimate(search, &search->views[view]), view);
  }
  return true;
}

static double find_shortcut_bound(const kp_mesh_search *search) {
  double bound = INFINITY, rate = search->rules.least_cost;
  for (int i = 0; i < search->graph->first_drop; i++) {
    const kp_exit *exit = &search->graph->exits[i];
    kp_place from = kp_exit_entrance(search->graph, i);
    if (exit->cost * exit->cost >= rate * rate * kp_plan_squared_distance(from.point, exit->to))
      continue;
    if (exit->backwards || from.polygon < 0 || !kp_may_take(search->graph, &search->rules, exit))
      continue;
    bound = kp_least(bound, exit->cost + rate * kp_plan_distance(exit->to, search->goal.point));
  }
  return bound;
}

// Makes room for `count` records, and leaves none of them with the search's stamp.
static void prepare_records(kp_record **records, int count, bool forget) {
  int kept = forget ? 0 : kp_least_int(kp_array_count(*records), count);
  kp_array_resize(*records, count);
  memset(*records + kept, 0, (size_t)(count - kept) * sizeof(kp_record));
}

void kp_polyanya_start(kp_mesh_search *search) {
  const kp_graph *graph = search->graph;
  bool has_wrapped = ++search->stamp == 0;
  search->stamp += has_wrapped;
  search->exit_records = kp_array_count(graph->edges);
  prepare_records(&search->records, search->exit_records + kp_array_count(graph->exits),
                  has_wrapped);
  if (!search->rules.uniform || has_wrapped)
    prepare_records(&search->borders, kp_array_count(graph->edges), has_wrapped);
  kp_array_clear(search->roots);
  kp_array_clear(search->views);
  kp_array_clear(search->heap);
  search->arrival = -1;
  search->goal_order = graph->facts[search->goal.polygon].order;
  search->shortcut_bound = find_shortcut_bound(search);
  // A dead end can be worth a visit for its road or its teleporter.
  search->skips_dead_ends = search->rules.uniform && search->shortcut_bound == INFINITY;
  double rate = kp_polygon_cost(graph, &search->rules, search->start.polygon);
  arrput(search->roots, ((kp_root){search->start.point, 0, rate, -1, 0, -1, -1}));
  add_whole_view(search, 0, -1, search->start.polygon, -1);
  push(search, 0, 0);
}
