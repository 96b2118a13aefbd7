// A* over weighted cells, which with no guess is the flood behind a flow field.
//
// A visit's word is its cost as a double, whose bits sort as it does, with the four lowest replaced
// by the move that reached the node and whether it has been expanded.
#include <string.h>

#include "nav/grid/search.h"

enum { MOVE_BITS = 7, EXPANDED = 8, FLAG_BITS = 15 };

// Even moves are straight, and lie on both sides of each diagonal.
static const int8_t move_x[8] = {1, 1, 0, -1, -1, -1, 0, 1};
static const int8_t move_z[8] = {0, 1, 1, 1, 0, -1, -1, -1};

static uint64_t word_of(double cost) {
  uint64_t word;
  memcpy(&word, &cost, sizeof word);
  return word & ~(uint64_t)FLAG_BITS;
}

static double cost_of(uint64_t word) {
  double cost;
  word &= ~(uint64_t)FLAG_BITS;
  memcpy(&cost, &word, sizeof cost);
  return cost;
}

static void reach(kp_grid_search *search, int x, int z, double cost, int move) {
  uint32_t key = kp_grid_key(search, x, z);
  uint64_t before = kp_visits_read(&search->visits, key);
  if ((word_of(cost) | FLAG_BITS) >= before || (before != KP_UNVISITED && (before & EXPANDED))) {
    return;
  }
  kp_visits_write(&search->visits, key, word_of(cost) | move);
  kp_cell goal = search->route.goal.node;
  double guess = search->guess_scale * kp_octile_cost(goal.x - x, goal.z - z);
  kp_heap_add(&search->heap, (kp_heap_entry){cost + guess, (float)guess, kp_grid_place(x, z)});
}

void kp_astar_begin(kp_grid_search *search, kp_cell start, double guess_scale) {
  kp_array_clear(search->heap);
  search->guess_scale = guess_scale;
  reach(search, start.x, start.z, 0, 0);
}

static double cost_at(const kp_lattice *lattice, int x, int z) {
  return lattice->uniform ? lattice->least_cost : kp_grid_node_cost(lattice, x, z);
}

// A move is half in each of its two nodes.
static void expand_next(kp_grid_search *search) {
  kp_cell node = kp_grid_node(kp_heap_take(search->heap).value);
  uint32_t key = kp_grid_key(search, node.x, node.z);
  uint64_t word = kp_visits_read(&search->visits, key);
  if (word & EXPANDED) return;
  kp_visits_write(&search->visits, key, word | EXPANDED);

  const kp_lattice *lattice = &search->lattice;
  const kp_grid_layer *layer = lattice->layer;
  const uint8_t *fits = &layer->fits[kp_node_index(layer, node.x, node.z)];
  double here = cost_at(lattice, node.x, node.z);
  for (int move = 0; move < 8; move++) {
    int down = move_z[move] * layer->stride;
    if (!(fits[move_x[move]] & fits[down] & fits[move_x[move] + down])) continue;
    int x = node.x + move_x[move];
    int z = node.z + move_z[move];
    double length = move & 1 ? KP_DIAGONAL_COST : KP_STRAIGHT_COST;
    reach(search, x, z, cost_of(word) + length * (here + cost_at(lattice, x, z)) / 2, move);
  }
}

static uint64_t word_at(const kp_grid_search *search, kp_cell node) {
  return kp_visits_read(&search->visits, kp_grid_key(search, node.x, node.z));
}

kp_cell kp_astar_parent(const kp_grid_search *search, kp_cell node) {
  uint64_t word = word_at(search, node);
  if (cost_of(word) == 0) return node;
  return (kp_cell){node.x - move_x[word & MOVE_BITS], 0, node.z - move_z[word & MOVE_BITS]};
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
  uint32_t goal = kp_grid_place(search->route.goal.node.x, search->route.goal.node.z);
  for (; !search->visits.exhausted; --*budget) {
    if (search->heap[0].value == goal) {
      trace(search);
      return true;
    }
    if (*budget <= 0) break;
    expand_next(search);
  }
  return false;
}

double kp_astar_settle(kp_grid_search *search, kp_cell node) {
  for (;;) {
    uint64_t word = word_at(search, node);
    if (word != KP_UNVISITED && (word & EXPANDED)) return cost_of(word) / KP_STRAIGHT_COST;
    if (search->visits.exhausted || kp_array_count(search->heap) == 0) return INFINITY;
    expand_next(search);
  }
}
