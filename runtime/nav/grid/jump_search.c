// Jump point search (Harabor and Grastien, 2011 and 2014), where costs are uniform.
//
// Of all equally short paths it follows only those that move diagonally first, and these turn only
// where a wall ends. Each successor is a diagonal run and then a straight one, so only those turns
// are queued, and compared with the visits only when they are taken.
// A visit's word is its cost, above its parent's place, above its direction.
#include "nav/grid/jumps.h"
#include "nav/grid/search.h"

enum { PARENT_SHIFT = 3, COST_SHIFT = 27, FROM_START = 4 };

#define BELOW_COST (((uint64_t)1 << COST_SHIFT) - 1)
#define ALWAYS_INLINE inline __attribute__((always_inline))

// The node that is being expanded.
typedef struct expansion {
  kp_grid_search *search;
  const kp_jumps *jumps;
  uint32_t place;
  int goal_x, goal_z;
} expansion;

// A node on the way from the origin.
typedef struct probe {
  int x, z;
  uint64_t cost;
} probe;

static ALWAYS_INLINE void add_successor(const expansion *origin, probe at, int direction) {
  kp_grid_search *search = origin->search;
  uint64_t word = at.cost << COST_SHIFT | origin->place << PARENT_SHIFT | direction;
  uint64_t estimate = at.cost + kp_octile_cost(origin->goal_x - at.x, origin->goal_z - at.z);
  kp_buckets_add(&search->buckets, estimate >> KP_GRID_BUCKET_BITS, kp_grid_place(at.x, at.z),
                 word);
}

static ALWAYS_INLINE unsigned next_stop(const kp_straight_bits *bits, unsigned number) {
  number++;
  uint64_t stops = bits[number >> 6].stops >> (number & 63);
  while (!stops) {
    number = (number | 63) + 1;
    stops = bits[number >> 6].stops;
  }
  return number + __builtin_ctzll(stops);
}

static ALWAYS_INLINE probe straight_on(probe from, int direction, int steps) {
  return (probe){from.x + steps * kp_straight_x(direction),
                 from.z + steps * kp_straight_z(direction),
                 from.cost + (uint64_t)steps * KP_STRAIGHT_COST};
}

static ALWAYS_INLINE probe diagonally_on(probe from, int direction, int steps) {
  return (probe){from.x + steps * kp_diagonal_x(direction),
                 from.z + steps * kp_diagonal_z(direction),
                 from.cost + (uint64_t)steps * KP_DIAGONAL_COST};
}

// Records a way to the goal if it is straight ahead of the probe, short of the next stop or on it.
static void look_for_goal(const expansion *origin, probe from) {
  int x = origin->goal_x - from.x;
  int z = origin->goal_z - from.z;
  int direction = x ? 1 - kp_sign(x) : 2 - (z > 0 ? 1 : -1);
  unsigned steps = abs(x + z);
  unsigned number = kp_number(&origin->jumps->straight_numbers[direction], from.x, from.z);
  if (next_stop(origin->jumps->straight[direction], number) - number < steps) return;
  uint64_t cost = from.cost + (uint64_t)steps * KP_STRAIGHT_COST;
  if (cost >= origin->search->best_cost) return;
  origin->search->best_cost = cost;
  origin->search->before_goal = origin->place;
}

static ALWAYS_INLINE void jump_straight(const expansion *origin, probe from, int direction,
                                        bool known_to_lead) {
  const kp_straight_bits *bits = origin->jumps->straight[direction];
  unsigned number = kp_number(&origin->jumps->straight_numbers[direction], from.x, from.z);
  unsigned stop = next_stop(bits, number);
  if (known_to_lead || (bits[stop >> 6].turns[0] | bits[stop >> 6].turns[1]) >> (stop & 63) & 1) {
    add_successor(origin, straight_on(from, direction, (int)(stop - number)), direction);
  }
}

static ALWAYS_INLINE void jump_diagonally(const expansion *origin, probe from, int direction) {
  int first = kp_number(&origin->jumps->diagonal_numbers[direction], from.x, from.z);
  int number = first + 1;
  uint64_t barred;
  for (;; number = (number | 63) + 1) {
    const kp_diagonal_bits *bits = &origin->jumps->diagonal[direction][number >> 6];
    barred = bits->barred >> (number & 63);
    uint64_t open = (barred - 1) & ~barred;
    for (uint64_t leads = bits->leads[0] >> (number & 63) & open; leads; leads &= leads - 1) {
      probe turn = diagonally_on(from, direction, number - first + __builtin_ctzll(leads));
      jump_straight(origin, turn, direction, true);
    }
    for (uint64_t leads = bits->leads[1] >> (number & 63) & open; leads; leads &= leads - 1) {
      probe turn = diagonally_on(from, direction, number - first + __builtin_ctzll(leads));
      jump_straight(origin, turn, (direction + 1) & 3, true);
    }
    if (barred) break;
  }
  // The run passes the goal's row or column after this many steps, if it gets that far.
  int steps = kp_least((origin->goal_x - from.x) * kp_diagonal_x(direction),
                       (origin->goal_z - from.z) * kp_diagonal_z(direction));
  if ((unsigned)(steps - 1) < (unsigned)(number + __builtin_ctzll(barred) - first - 1)) {
    look_for_goal(origin, diagonally_on(from, direction, steps));
  }
}

static ALWAYS_INLINE void expand(const expansion *origin, probe from, int direction) {
  int number = kp_number(&origin->jumps->straight_numbers[direction], from.x, from.z);
  const kp_straight_bits *bits = &origin->jumps->straight[direction][number >> 6];
  jump_straight(origin, from, direction, false);
  unsigned sides = (bits->turns[0] >> (number & 63) & 1) | (bits->turns[1] >> (number & 63) & 1)
                                                               << 1;
  do {
    int back = !(sides & 1);
    jump_straight(origin, from, (direction + 1 + 2 * back) & 3, false);
    jump_diagonally(origin, from, (direction - back) & 3);
    sides &= sides - 1;
  } while (sides);
}

static expansion origin_of(kp_grid_search *search) {
  const kp_grid_layer *layer = search->lattice.layer;
  return (expansion){search, layer->jumps, 0, search->route.goal.node.x, search->route.goal.node.z};
}

void kp_jump_begin(kp_grid_search *search) {
  expansion origin = origin_of(search);
  probe start = {search->route.start.node.x, search->route.start.node.z, 0};
  int estimate = kp_octile_cost(origin.goal_x - start.x, origin.goal_z - start.z);
  origin.place = kp_grid_place(start.x, start.z);
  search->best_cost = UINT64_MAX;
  kp_buckets_clear(&search->buckets, estimate >> KP_GRID_BUCKET_BITS);
  kp_visits_write(&search->visits, kp_grid_key(search, start.x, start.z), FROM_START);
  if (start.x == origin.goal_x || start.z == origin.goal_z) look_for_goal(&origin, start);
  for (int direction = 0; direction < 4; direction++) {
    jump_straight(&origin, start, direction, false);
    jump_diagonally(&origin, start, direction);
  }
}

static void trace(kp_grid_search *search) {
  kp_cell node = search->route.goal.node;
  arrput(search->route.corners, node);
  for (kp_cell parent = kp_grid_node(search->before_goal);;) {
    int steps = kp_least(abs(node.x - parent.x), abs(node.z - parent.z));
    kp_cell turn = {parent.x + steps * kp_sign(node.x - parent.x), 0,
                    parent.z + steps * kp_sign(node.z - parent.z)};
    if (steps > 0) arrput(search->route.corners, turn);
    arrput(search->route.corners, parent);
    uint64_t word = kp_visits_read(&search->visits, kp_grid_key(search, parent.x, parent.z));
    if (word & FROM_START) return;
    node = parent;
    parent = kp_grid_node((uint32_t)(word >> PARENT_SHIFT));
  }
}

bool kp_jump_advance(kp_grid_search *search, int64_t *budget) {
  expansion origin = origin_of(search);
  kp_buckets *buckets = &search->buckets;
  while (buckets->count > 0 && !search->visits.exhausted) {
    if (*budget <= 0) return false;
    kp_open_node open = kp_buckets_take(buckets);
    if (buckets->front << KP_GRID_BUCKET_BITS >= search->best_cost) break;
    kp_cell node = kp_grid_node(open.place);
    probe from = {node.x, node.z, open.word >> COST_SHIFT};
    int to_goal = kp_octile_cost(origin.goal_x - node.x, origin.goal_z - node.z);
    if (from.cost + to_goal >= search->best_cost) continue;
    uint32_t key = kp_grid_key(search, node.x, node.z);
    if ((open.word | BELOW_COST) >= kp_visits_read(&search->visits, key)) continue;
    kp_visits_write(&search->visits, key, open.word);
    --*budget;
    origin.place = open.place;
    if (node.x == origin.goal_x || node.z == origin.goal_z) look_for_goal(&origin, from);
    expand(&origin, from, (int)(open.word & 3));
  }
  if (search->visits.exhausted) return false;
  trace(search);
  return true;
}
