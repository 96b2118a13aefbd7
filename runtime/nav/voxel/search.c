// A* over canonical moves, from both ends.
//
// A search that ends in a pocket floods the open space round it, while one that starts there
// leaves at once. So both run, the one with the smaller frontier goes next, and the first to prove
// its path the shortest wins. A visit's word is its cost, above the move that reached it.
#include <stdlib.h>

#include "base/error.h"
#include "nav/lattice/buckets.h"
#include "nav/lattice/visits.h"
#include "nav/voxel/pruning.h"
#include "nav/voxel/voxels.h"

enum {
  MOVE_BITS = 5,
  MOVE_MASK = (1 << MOVE_BITS) - 1,
  BUCKET_BITS = 11,
  LONGEST_RUN = 8,
  TURN = 64, // The expansions that one end makes before the frontiers are compared again.
};

typedef struct search_end {
  kp_visits visits;
  kp_buckets buckets;
  kp_cell source, target;
  uint64_t best_cost;
  int64_t expansions;
} search_end;

typedef struct kp_voxel_search {
  const kp_path_request *request;
  kp_lattice lattice;
  kp_route route;
  kp_pruning *pruning;
  kp_cell blocks; // A page of visits is 4 nodes a side.
  search_end ends[2];
} kp_voxel_search;

static inline uint32_t place_of(kp_cell node) {
  return (uint32_t)node.y << 22 | node.z << 11 | node.x;
}

static inline kp_cell node_of(uint32_t place) {
  return (kp_cell){(int)(place & 2047), (int)(place >> 22), (int)(place >> 11 & 2047)};
}

static inline uint32_t key_of(const kp_voxel_search *search, kp_cell node) {
  uint32_t block = kp_brick_index(search->blocks, (kp_cell){node.x >> 2, node.y >> 2, node.z >> 2});
  return block << 6 | (node.z & 3) << 4 | (node.y & 3) << 2 | (node.x & 3);
}

static inline uint32_t open_cost(kp_cell from, kp_cell to) {
  int x = abs(to.x - from.x);
  int y = abs(to.y - from.y);
  int z = abs(to.z - from.z);
  int most = kp_most(kp_most(x, y), z);
  int least = kp_least(kp_least(x, y), z);
  int middle = x + y + z - most - least;
  return most * KP_EDGE_COST + middle * (KP_FACE_COST - KP_EDGE_COST) +
         least * (KP_CORNER_COST - KP_FACE_COST);
}

static inline uint32_t moves_from(const kp_voxel_search *search, kp_cell node, int arrival) {
  const kp_voxel_layer *layer = search->lattice.layer;
  const kp_fit_brick *brick = layer->bricks[kp_brick_index(layer->across, kp_brick_of(node))];
  if (brick == &layer->open) return search->pruning->moves[arrival].natural;
  uint32_t neighbourhood = 0;
#pragma GCC unroll 9
  for (int row = 0; row < 9; row++) {
    uint32_t bits = brick->rows[(node.z & 15) + row / 3][(node.y & 15) + row % 3];
    neighbourhood |= (bits >> (node.x & 15) & 7) << 3 * row;
  }
  return kp_pruned_moves(search->pruning, neighbourhood, arrival);
}

// Follows a move, and goes on without queueing for as long as that move is the only one to follow.
static inline void follow(const kp_voxel_search *search, search_end *end, kp_cell node,
                          uint64_t cost, int move) {
  const kp_move *taken = &search->pruning->moves[move];
  uint64_t word;
  for (int steps = 1;; steps++) {
    node = kp_cell_add(node, taken->step);
    cost += taken->cost;
    word = cost << MOVE_BITS | move;
    uint32_t key = key_of(search, node);
    if ((word | MOVE_MASK) >= kp_visits_read(&end->visits, key)) return;
    kp_visits_write(&end->visits, key, word);
    if (kp_cell_equals(node, end->target)) {
      end->best_cost = cost;
      return;
    }
    if (steps == LONGEST_RUN || taken->cost != KP_EDGE_COST) break;
    if (moves_from(search, node, move) != 1U << move) break;
  }
  uint64_t estimate = cost + open_cost(node, end->target);
  kp_buckets_add(&end->buckets, estimate >> BUCKET_BITS, place_of(node), word);
}

static inline void expand(const kp_voxel_search *search, search_end *end, kp_cell node,
                          uint64_t word) {
  uint32_t moves = moves_from(search, node, (int)(word & MOVE_MASK));
  for (; moves; moves &= moves - 1)
    follow(search, end, node, word >> MOVE_BITS, __builtin_ctz(moves));
}

// True once the end's best path is the shortest.
static bool take_turn(const kp_voxel_search *search, search_end *end, int64_t *budget) {
  do {
    if (end->buckets.count == 0) return true;
    kp_open_node open = kp_buckets_take(&end->buckets);
    if (end->buckets.front << BUCKET_BITS >= end->best_cost) return true;
    kp_cell node = node_of(open.place);
    if (kp_visits_read(&end->visits, key_of(search, node)) != open.word) continue;
    if ((open.word >> MOVE_BITS) + open_cost(node, end->target) >= end->best_cost) continue;
    expand(search, end, node, open.word);
    --*budget;
    if (++end->expansions % TURN == 0) return false;
  } while (*budget > 0);
  return false;
}

static void begin_end(const kp_voxel_search *search, search_end *end, kp_cell source,
                      kp_cell target) {
  end->source = source;
  end->target = target;
  end->best_cost = kp_cell_equals(source, target) ? 0 : UINT64_MAX;
  end->expansions = 0;
  uint64_t bucket = open_cost(source, target) >> BUCKET_BITS;
  kp_visits_clear(&end->visits);
  kp_buckets_clear(&end->buckets, bucket);
  kp_visits_write(&end->visits, key_of(search, source), KP_NO_MOVE);
  kp_buckets_add(&end->buckets, bucket, place_of(source), KP_NO_MOVE);
}

static void trace(kp_voxel_search *search, const search_end *end) {
  kp_cell **corners = &search->route.corners;
  kp_cell node = end->target;
  for (uint64_t last_move = UINT64_MAX; last_move != KP_NO_MOVE;) {
    uint64_t move = kp_visits_read(&end->visits, key_of(search, node)) & MOVE_MASK;
    if (move != last_move) arrput(*corners, node);
    last_move = move;
    node = kp_cell_subtract(node, search->pruning->moves[move].step);
  }
  if (end == &search->ends[0]) return;
  for (int first = 0, last = kp_array_count(*corners) - 1; first < last; first++, last--) {
    kp_cell kept = (*corners)[first];
    (*corners)[first] = (*corners)[last];
    (*corners)[last] = kept;
  }
}

void kp_voxel_search_free(kp_voxel_search *search) {
  if (!search) return;
  kp_route_free(&search->route);
  for (int i = 0; i < 2; i++) {
    kp_visits_free(&search->ends[i].visits);
    kp_buckets_free(&search->ends[i].buckets);
  }
  free(search);
}

static kp_voxel_search *make_search(kp_voxels *voxels) {
  if (!voxels->pruning) voxels->pruning = kp_pruning_make();
  kp_voxel_search *search = voxels->pruning ? calloc(1, sizeof *search) : NULL;
  if (!search) return NULL;
  kp_cell size = voxels->cells.layout.size;
  search->blocks = (kp_cell){(size.x + 3) / 4, (size.y + 3) / 4, (size.z + 3) / 4};
  search->pruning = voxels->pruning;
  for (int i = 0; i < 2; i++) {
    search_end *end = &search->ends[i];
    // A run adds at most twice its length to an estimate.
    if (!kp_visits_make(&end->visits, kp_cell_count(search->blocks)) ||
        !kp_buckets_make(&end->buckets, (2 * LONGEST_RUN * KP_CORNER_COST >> BUCKET_BITS) + 2)) {
      kp_voxel_search_free(search);
      return NULL;
    }
  }
  return search;
}

kp_status kp_voxels_begin_search(kp_space *space, const kp_path_request *request, void **state,
                                 kp_error *error) {
  kp_voxels *voxels = (kp_voxels *)space;
  kp_voxel_search *search = voxels->spare_search ? voxels->spare_search : make_search(voxels);
  if (!search) return kp_out_of_memory(error);
  voxels->spare_search = search;
  search->request = request;
  KP_TRY(kp_lattice_view(&voxels->cells, request->profile, false, &search->lattice, error));
  KP_TRY(kp_route_plan(&search->route, &search->lattice, request, error));
  begin_end(search, &search->ends[0], search->route.start.node, search->route.goal.node);
  begin_end(search, &search->ends[1], search->route.goal.node, search->route.start.node);
  voxels->spare_search = NULL;
  *state = search;
  return KP_OK;
}

// An end that a budget stopped within its turn finishes that, so budgets never change a path.
static search_end *next_end(kp_voxel_search *search) {
  search_end *ends = search->ends;
  if (ends[0].expansions % TURN || ends[1].expansions % TURN)
    return &ends[ends[1].expansions % TURN != 0];
  return &ends[ends[1].buckets.count < ends[0].buckets.count];
}

kp_status kp_voxels_advance_search(kp_space *space, void *state, int64_t *budget, kp_path *path,
                                   kp_error *error) {
  kp_voxel_search *search = state;
  const kp_path_request *request = search->request;
  // Other bodies' searches may have pushed the layer out since the last call.
  KP_TRY(kp_lattice_view((kp_cell_space *)space, request->profile, false, &search->lattice, error));
  while (*budget > 0) {
    search_end *end = next_end(search);
    bool done = take_turn(search, end, budget);
    if (end->visits.exhausted) return kp_out_of_memory(error);
    if (!done) continue;
    trace(search, end);
    kp_route_finish(&search->route, &search->lattice, request->smooth, path);
    break;
  }
  return KP_OK;
}

void kp_voxels_end_search(kp_space *space, void *state) {
  kp_voxels *voxels = (kp_voxels *)space;
  if (voxels->spare_search) {
    kp_voxel_search_free(state);
  } else {
    voxels->spare_search = state;
  }
}
