// What is joined to what, so that a search never starts in vain.
//
// Labelling the islands takes time in proportion to the whole mesh. After a change, two floods from
// the ends give the same answer, until they have cost as much as the labels would.
#include "nav/forest.h"
#include "nav/mesh/graph.h"

enum { MOST_KEPT_ISLANDS = 16 };

typedef struct flood {
  int **queue;
  int done;
  uint32_t mark;
  uint32_t far_mark; // Of the flood to meet.
  kp_flow flow;
  bool has_met;
} flood;

// Each flood takes two marks, and the lower is for the one that comes to meet it.
void kp_graph_begin_flood(kp_graph *graph) {
  graph->mark += 2;
  if (graph->mark == 0) {
    kp_array_reset(graph->marks, arrlen(graph->marks), 0);
    graph->mark = 2;
  }
  kp_array_clear(graph->queue);
}

static inline void reach(kp_graph *graph, flood *wave, int polygon) {
  if (graph->marks[polygon] == wave->mark) return;
  wave->has_met |= graph->marks[polygon] == wave->far_mark;
  graph->marks[polygon] = wave->mark;
  arrput(*wave->queue, polygon);
}

static bool goes_with(const kp_graph *graph, int exit, kp_flow flow) {
  return (flow == KP_BACKWARD || !graph->exits[exit].backwards) &&
         (flow == KP_ONWARD || !graph->exits[exit ^ 1].backwards);
}

// Spreads from one more polygon. False if none is left.
static bool spread(kp_graph *graph, const kp_rules *rules, flood *wave) {
  if (wave->done == arrlen(*wave->queue)) return false;
  int polygon = (*wave->queue)[wave->done++];
  kp_span edges = kp_polygon_edges(graph, polygon);
  for (int edge = edges.first; edge < kp_span_end(edges); edge++) {
    int twin = graph->edges[edge].twin;
    if (twin >= 0 && kp_may_enter(graph, rules, graph->edges[twin].polygon))
      reach(graph, wave, graph->edges[twin].polygon);
  }
  for (int at = graph->facts[polygon].exits; at >= 0; at = graph->exits[at].next) {
    if (kp_exit_entrance(graph, at).polygon == polygon && goes_with(graph, at, wave->flow) &&
        kp_may_take(graph, rules, &graph->exits[at]))
      reach(graph, wave, graph->exits[at].polygon);
  }
  return true;
}

static flood begin_at(kp_graph *graph, int start, kp_flow flow) {
  kp_graph_begin_flood(graph);
  kp_graph_flood_into(graph, start);
  return (flood){&graph->queue, 0, graph->mark, graph->mark - 1, flow, false};
}

void kp_graph_flood(kp_graph *graph, const kp_rules *rules, int start, kp_flow flow) {
  flood wave = begin_at(graph, start, flow);
  while (spread(graph, rules, &wave)) continue;
}

// It ends as soon as either side is shut in.
static bool floods_meet(kp_graph *graph, const kp_rules *rules, int from, int to, kp_flow flow) {
  flood near = begin_at(graph, from, flow);
  flood far = {&graph->far_queue,
               0,
               near.far_mark,
               near.mark,
               flow == KP_ONWARD ? KP_BACKWARD : flow,
               false};
  kp_array_clear(graph->far_queue);
  reach(graph, &far, to);
  while (!near.has_met && !far.has_met && spread(graph, rules, &near) && spread(graph, rules, &far))
    graph->flood_credit -= 2;
  return near.has_met || far.has_met;
}

static void label_plot(kp_graph *graph, const kp_rules *rules, int plot, kp_islands *islands) {
  kp_span pieces = graph->plots[plot].pieces;
  for (int start = pieces.first; start < kp_span_end(pieces); start++) {
    if (islands->labels[start] >= 0 || !kp_may_enter(graph, rules, start)) continue;
    kp_graph_flood(graph, rules, start, KP_BOTH_WAYS);
    for (int i = 0; i < kp_array_count(graph->queue); i++)
      islands->labels[graph->queue[i]] = kp_array_count(islands->list);
    arrput(islands->list, (kp_island){0});
  }
}

static void group_islands(const kp_graph *graph, const kp_rules *rules, kp_islands *islands) {
  uint32_t *parents = NULL;
  for (uint32_t label = 0; label < arrlenu(islands->list); label++) arrput(parents, label);
  for (int at = 0; parents && at < kp_array_count(graph->exits); at += 2) {
    const kp_exit *pair = &graph->exits[at];
    if (!kp_may_take(graph, rules, &pair[0]) || !kp_may_take(graph, rules, &pair[1])) continue;
    kp_forest_join(parents, islands->labels[pair[0].polygon], islands->labels[pair[1].polygon]);
  }
  for (uint32_t label = 0; label < arrlenu(parents); label++)
    islands->list[label].group = kp_forest_root(parents, label);
  arrfree(parents);
}

static void note_unknown_beside(kp_islands *islands, int polygon) {
  if (polygon < 0 || islands->labels[polygon] < 0) return;
  islands->list[islands->list[islands->labels[polygon]].group].borders_unknown = true;
}

static void note_unknown(const kp_graph *graph, const kp_rules *rules, kp_islands *islands) {
  for (int i = 0; i < kp_array_count(graph->shores); i++) {
    kp_span edges = graph->plots[graph->edges[graph->shores[i]].polygon].edges;
    for (int edge = edges.first; edge < kp_span_end(edges); edge++) {
      if (kp_graph_lies_on(graph, edge, graph->shores[i]))
        note_unknown_beside(islands, graph->edges[edge].polygon);
    }
  }
  for (int at = 0; at < kp_array_count(graph->exits); at++) {
    const kp_exit *exit = &graph->exits[at];
    if (exit->polygon == KP_NOT_LOADED && !(rules->barred & kp_link_bit(exit->kind)))
      note_unknown_beside(islands, kp_exit_entrance(graph, at).polygon);
  }
  for (kp_island *island = islands->list; island < islands->list + arrlen(islands->list); island++)
    island->borders_unknown = islands->list[island->group].borders_unknown;
}

static kp_islands label_islands(kp_graph *graph, const kp_rules *rules) {
  kp_islands islands = {.barred = rules->barred};
  kp_array_reset(islands.labels, arrlen(graph->facts), 0xFF);
  for (int plot = 0; plot < kp_graph_plot_count(graph); plot++)
    label_plot(graph, rules, plot, &islands);
  if (!islands.list) return islands;
  group_islands(graph, rules, &islands);
  note_unknown(graph, rules, &islands);
  return islands;
}

void kp_graph_forget_islands(kp_graph *graph) {
  for (int i = 0; i < kp_array_count(graph->islands); i++) {
    arrfree(graph->islands[i].labels);
    arrfree(graph->islands[i].list);
  }
  arrfree(graph->islands);
}

static const kp_islands *kept_islands(const kp_graph *graph, const kp_rules *rules) {
  for (int i = 0; i < kp_array_count(graph->islands); i++) {
    if (graph->islands[i].barred == rules->barred) return &graph->islands[i];
  }
  return NULL;
}

const kp_islands *kp_graph_islands(kp_graph *graph, const kp_rules *rules) {
  const kp_islands *kept = kept_islands(graph, rules);
  if (kept) return kept;
  if (arrlen(graph->islands) == MOST_KEPT_ISLANDS) kp_graph_forget_islands(graph);
  kp_islands islands = label_islands(graph, rules);
  arrput(graph->islands, islands);
  return &arrlast(graph->islands);
}

bool kp_graph_leads(kp_graph *graph, const kp_rules *rules, int from, int to, kp_flow flow) {
  const kp_islands *islands = kept_islands(graph, rules);
  if (!islands && graph->flood_credit <= 0) islands = kp_graph_islands(graph, rules);
  if (islands) {
    int near = islands->labels[from], far = islands->labels[to];
    if (near == far) return true;
    if (flow == KP_BOTH_WAYS || islands->list[near].group != islands->list[far].group) return false;
  }
  return floods_meet(graph, rules, from, to, flow);
}
