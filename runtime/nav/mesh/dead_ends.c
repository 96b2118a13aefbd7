// Finds the edges behind which the mesh has no other way out, so that a search crosses one only for
// a goal that lies there. Cuts only take ways away, so this is done once, among whole plots.
#include "nav/mesh/graph.h"

// A polygon on the stack of a depth-first walk.
typedef struct visit {
  int polygon;
  int edge, exit;  // The next of each to follow.
  uint32_t lowest; // The lowest order that anything below it on the walk is joined to.
} visit;

typedef struct walk {
  kp_graph *graph;
  visit *stack;
  uint32_t count;
} walk;

static void follow(walk *work, int polygon) {
  kp_polygon_facts *facts = &work->graph->facts[polygon];
  if (facts->order != 0) {
    if (facts->order < arrlast(work->stack).lowest) arrlast(work->stack).lowest = facts->order;
    return;
  }
  facts->order = ++work->count;
  arrput(work->stack, ((visit){polygon, work->graph->sheet.polygons[polygon].first, facts->exits,
                               facts->order}));
}

// The polygons from this one's order up to the walk's count are joined to the rest only here.
static void mark_bridge(walk *work, int index, int parent) {
  kp_graph *graph = work->graph;
  const kp_polygon *polygon = &graph->sheet.polygons[index];
  uint32_t first = graph->facts[index].order, count = work->count - first + 1;
  for (int edge = polygon->first; edge < polygon->first + polygon->count; edge++) {
    kp_edge *out = &graph->edges[edge];
    if (out->twin < 0 || graph->edges[out->twin].polygon != parent) continue;
    graph->edges[out->twin].first_order = first;
    graph->edges[out->twin].orders = count;
    out->first_order = first + count;
    out->orders = -count;
  }
}

static void take_step(walk *work) {
  kp_graph *graph = work->graph;
  visit *top = &arrlast(work->stack);
  int parent = arrlen(work->stack) > 1 ? top[-1].polygon : -1;
  const kp_polygon *polygon = &graph->sheet.polygons[top->polygon];
  if (top->edge < polygon->first + polygon->count) {
    int twin = graph->edges[top->edge++].twin;
    if (twin >= 0 && graph->edges[twin].polygon != parent) follow(work, graph->edges[twin].polygon);
  } else if (top->exit >= 0) {
    const kp_exit *exit = &graph->exits[top->exit];
    top->exit = exit->next;
    if (exit->polygon >= 0) follow(work, exit->polygon);
  } else {
    if (parent >= 0 && top->lowest > graph->facts[parent].order)
      mark_bridge(work, top->polygon, parent);
    if (parent >= 0 && top->lowest < top[-1].lowest) top[-1].lowest = top->lowest;
    (void)arrpop(work->stack);
  }
}

// Tarjan's search for bridges.
void kp_graph_find_dead_ends(kp_graph *graph) {
  walk work = {.graph = graph};
  for (int start = 0; start < kp_graph_plot_count(graph); start++) {
    if (graph->facts[start].order == 0) follow(&work, start);
    while (arrlen(work.stack) > 0) take_step(&work);
  }
  arrfree(work.stack);
}
