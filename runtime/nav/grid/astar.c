// A* over weighted cells, which with no guess is the flood behind a flow field.
//
// Costs can differ by millions of times, so the nodes whose estimates are past the last bucket wait
// in a heap. A visit's word is its cost as a double, whose bits sort as it does, with the three
// lowest replaced by the move that reached the node.
#include <string.h>

#include "nav/grid/costs.h"
#include "nav/grid/search.h"

enum {
  MOVE_BITS = 7,
  BUCKETS_A_CELL = 8,
  ROUNDING = 1 << 12, // Words that are closer than this are of equally good ways.
};

// Even moves are straight, and lie on both sides of each diagonal.
static const int8_t move_x[8] = {1, 1, 0, -1, -1, -1, 0, 1};
static const int8_t move_z[8] = {0, 1, 1, 1, 0, -1, -1, -1};

static uint64_t bits_of(double cost) {
  uint64_t bits;
  memcpy(&bits, &cost, sizeof bits);
  return bits;
}

static double cost_of(uint64_t word) {
  double cost;
  word &= ~(uint64_t)MOVE_BITS;
  memcpy(&cost, &word, sizeof cost);
  return cost;
}

static inline uint64_t word_at(const kp_grid_search *search, kp_cell node) {
  return kp_visits_read(&search->visits, kp_grid_key(search, node.x, node.z));
}

static inline double estimate_of(const kp_grid_search *search, kp_cell node, uint64_t word) {
  kp_cell goal = search->route.goal.node;
  return cost_of(word) + search->guess_scale * kp_octile_cost(goal.x - node.x, goal.z - node.z);
}

static inline uint64_t bucket_of(const kp_grid_search *search, double estimate) {
  return (int64_t)(estimate * search->bucket_scale);
}

static inline void add_open(kp_grid_search *search, kp_cell node, uint64_t word) {
  kp_buckets *buckets = &search->buckets;
  double estimate = estimate_of(search, node, word);
  uint64_t bucket = bucket_of(search, estimate);
  uint32_t place = kp_grid_place(node.x, node.z);
  if (bucket > buckets->front + buckets->mask) {
    kp_heap_add(&search->later, (kp_heap_entry){estimate, 0, place});
  } else {
    // Rounding may lower an estimate a little.
    kp_buckets_add(buckets, bucket > buckets->front ? bucket : buckets->front, place, word);
  }
}

// Moves into the buckets those nodes that now have one. False if no node is open.
static inline bool top_up(kp_grid_search *search) {
  kp_buckets *buckets = &search->buckets;
  while (kp_array_count(search->later) > 0) {
    uint64_t bucket = bucket_of(search, search->later[0].key);
    if (buckets->count == 0) buckets->front = bucket;
    if (bucket > buckets->front + buckets->mask) break;
    uint32_t place = kp_heap_take(search->later).value;
    kp_buckets_add(buckets, bucket, place, word_at(search, kp_grid_node(place)));
  }
  return buckets->count > 0;
}

void kp_astar_begin(kp_grid_search *search, kp_cell start, double guess_scale) {
  search->guess_scale = guess_scale;
  search->bucket_scale = BUCKETS_A_CELL / (search->lattice.least_cost * KP_STRAIGHT_COST);
  kp_array_clear(search->later);
  kp_buckets_clear(&search->buckets, bucket_of(search, estimate_of(search, start, 0)));
  kp_visits_write(&search->visits, kp_grid_key(search, start.x, start.z), 0);
  add_open(search, start, 0);
}

static inline kp_cell after_move(kp_cell node, int move) {
  return (kp_cell){node.x + move_x[move], 0, node.z + move_z[move]};
}

typedef enum pricing { ALL_ALIKE, BY_CELL, BY_CORNER } pricing;

static inline __attribute__((always_inline)) double cost_at(const kp_lattice *lattice, kp_cell node,
                                                            pricing prices) {
  if (prices == ALL_ALIKE) return lattice->least_cost;
  if (prices == BY_CORNER) return kp_grid_corner_cost(lattice, node.x, node.z);
  return kp_grid_open_cell_cost(lattice, node.x, node.z);
}

// Gives a bit for each move that improves on a visit, and its cost's bits. That cannot be
// predicted, so no branch depends on it. A move is half in each of its two nodes.
static inline __attribute__((always_inline)) unsigned weigh_moves(const kp_grid_search *search,
                                                                  kp_cell node, double cost,
                                                                  pricing prices,
                                                                  uint64_t costs[8]) {
  const kp_lattice *lattice = &search->lattice;
  const kp_grid_layer *layer = lattice->layer;
  const uint8_t *fits = &layer->fits[kp_node_index(layer, node.x, node.z)];
  double here = cost_at(lattice, node, prices);
  unsigned better = 0;
#pragma GCC unroll 8
  for (int move = 7; move >= 0; move--) {
    int down = move_z[move] * layer->stride;
    better *= 2;
    if (!(fits[move_x[move] + down] & (move & 1 ? fits[move_x[move]] & fits[down] : 1))) continue;
    kp_cell next = after_move(node, move);
    double half = (move & 1 ? KP_DIAGONAL_COST : KP_STRAIGHT_COST) / 2.0;
    costs[move] = bits_of(cost + half * (here + cost_at(lattice, next, prices)));
    better += costs[move] + ROUNDING < word_at(search, next);
  }
  return better;
}

static inline void expand(kp_grid_search *search, kp_cell node, double cost) {
  uint64_t costs[8];
  unsigned better = search->lattice.uniform ? weigh_moves(search, node, cost, ALL_ALIKE, costs)
                    : search->lattice.offset.x > 0
                        ? weigh_moves(search, node, cost, BY_CELL, costs)
                        : weigh_moves(search, node, cost, BY_CORNER, costs);
  for (; better; better &= better - 1) {
    int move = __builtin_ctz(better);
    kp_cell next = after_move(node, move);
    uint64_t word = (costs[move] & ~(uint64_t)MOVE_BITS) | move;
    kp_visits_write(&search->visits, kp_grid_key(search, next.x, next.z), word);
    add_open(search, next, word);
  }
}

// Expands nodes until none is left that could make the way to `target` cheaper. False if the budget
// or memory ran out first.
static bool settle(kp_grid_search *search, kp_cell target, int64_t *budget) {
  kp_visit_key target_key = kp_grid_key(search, target.x, target.z);
  while (!search->visits.exhausted) {
    uint64_t best = kp_visits_read(&search->visits, target_key);
    bool is_final =
        best != KP_UNVISITED && search->buckets.front > bucket_of(search, cost_of(best));
    if (is_final || !top_up(search)) return true;
    if (*budget <= 0) return false;
    kp_open_node open = kp_buckets_take(&search->buckets);
    kp_cell node = kp_grid_node(open.place);
    if (open.word != word_at(search, node)) continue;
    // A flood must expand every node, since it may be asked to go on.
    if (best != KP_UNVISITED && search->guess_scale > 0 &&
        bits_of(estimate_of(search, node, open.word)) + ROUNDING >= best) {
      continue;
    }
    expand(search, node, cost_of(open.word));
    --*budget;
  }
  return false;
}

kp_cell kp_astar_parent(const kp_grid_search *search, kp_cell node) {
  uint64_t word = word_at(search, node);
  return cost_of(word) == 0 ? node : after_move(node, (word & MOVE_BITS) ^ 4);
}

static void trace(kp_grid_search *search) {
  kp_cell node = search->route.goal.node;
  for (uint64_t last_move = UINT64_MAX; !kp_cell_equals(node, search->route.start.node);) {
    uint64_t move = word_at(search, node) & MOVE_BITS;
    if (move != last_move) arrput(search->route.corners, node);
    last_move = move;
    node = kp_astar_parent(search, node);
  }
  arrput(search->route.corners, node);
}

bool kp_astar_advance(kp_grid_search *search, int64_t *budget) {
  if (!settle(search, search->route.goal.node, budget)) return false;
  trace(search);
  return true;
}

double kp_astar_settle(kp_grid_search *search, kp_cell node) {
  settle(search, node, &(int64_t){INT64_MAX});
  uint64_t word = word_at(search, node);
  return word == KP_UNVISITED ? INFINITY : cost_of(word) / KP_STRAIGHT_COST;
}
