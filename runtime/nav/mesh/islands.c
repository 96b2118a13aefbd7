// What is joined to what, so that a search neither starts in vain nor enters a dead end.
#include "nav/mesh/graph.h"

enum { MOST_KEPT_ISLANDS = 16 };

void kp_graph_begin_flood(kp_graph *graph) {
  if (++graph->mark == 0) {
    kp_array_reset(graph->marks, kp_graph_polygon_count(graph), 0);
    graph->mark = 1;
  }
  kp_array_clear(graph->queue);
}

void kp_graph_flood(kp_graph *graph, const kp_rules *rules, int start, bool both_ways) {
  kp_graph_begin_flood(graph);
  kp_graph_flood_into(graph, start);
  for (int i = 0; i < kp_array_count(graph->queue); i++) {
    int index = graph->queue[i];
    const kp_polygon *polygon = &graph->sheet.polygons[index];
    for (int edge = polygon->first; edge < polygon->first + polygon->count; edge++) {
      int twin = graph->edges[edge].twin;
      if (twin < 0 || !kp_may_enter(graph, rules, graph->edges[twin].polygon)) continue;
      kp_graph_flood_into(graph, graph->edges[twin].polygon);
    }
    for (int at = graph->facts[index].exits; at >= 0; at = graph->exits[at].next) {
      const kp_exit *exit = &graph->exits[at];
      if (kp_may_take(graph, rules, exit) && (both_ways || !exit->backwards)) {
        kp_graph_flood_into(graph, exit->polygon);
      }
    }
  }
}

static bool borders_unknown(const kp_graph *graph, const kp_rules *rules, int polygon) {
  for (int at = graph->facts[polygon].exits; at >= 0; at = graph->exits[at].next) {
    const kp_exit *exit = &graph->exits[at];
    if (exit->polygon < 0 && !(rules->barred & kp_link_bit(exit->kind))) return true;
  }
  return graph->facts[polygon].borders_unknown;
}

static kp_islands label_islands(kp_graph *graph, const kp_rules *rules) {
  kp_islands islands = {.barred = rules->barred};
  kp_array_reset(islands.labels, kp_graph_polygon_count(graph), 0xFF);
  for (int start = 0; start < kp_graph_polygon_count(graph); start++) {
    if (islands.labels[start] >= 0 || !kp_may_enter(graph, rules, start)) continue;
    kp_graph_flood(graph, rules, start, true);
    bool unknown = false;
    for (int i = 0; i < kp_array_count(graph->queue); i++) {
      islands.labels[graph->queue[i]] = kp_array_count(islands.border_unknown);
      unknown |= borders_unknown(graph, rules, graph->queue[i]);
    }
    arrput(islands.border_unknown, unknown);
  }
  return islands;
}

void kp_graph_forget_islands(kp_graph *graph) {
  for (int i = 0; i < kp_array_count(graph->islands); i++) {
    arrfree(graph->islands[i].labels);
    arrfree(graph->islands[i].border_unknown);
  }
  arrfree(graph->islands);
}

const kp_islands *kp_graph_islands(kp_graph *graph, const kp_rules *rules) {
  for (int i = 0; i < kp_array_count(graph->islands); i++) {
    if (graph->islands[i].barred == rules->barred) return &graph->islands[i];
  }
  if (arrlen(graph->islands) == MOST_KEPT_ISLANDS) kp_graph_forget_islands(graph);
  kp_islands islands = label_islands(graph, rules);
  arrput(graph->islands, islands);
  return &arrlast(graph->islands);
}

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
  for (int start = 0; start < kp_graph_polygon_count(graph); start++) {
    if (graph->facts[start].order == 0) follow(&work, start);
    while (arrlen(work.stack) > 0) take_step(&work);
  }
  arrfree(work.stack);
}
