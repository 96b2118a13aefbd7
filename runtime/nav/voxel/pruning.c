#include "nav/voxel/pruning.h"

#include <stdlib.h>

#include "nav/lattice/lattice.h"

static kp_cell step_of(int move) { return (kp_cell){move % 3 - 1, move / 3 % 3 - 1, move / 9 - 1}; }

// The cost of the move between two neighbours, which is 0 for none and too much for no one move.
static uint32_t cost_between(int from, int to) {
  static const uint32_t costs[4] = {0, KP_EDGE_COST, KP_FACE_COST, KP_CORNER_COST};
  kp_cell step = kp_cell_subtract(step_of(to), step_of(from));
  int squared = step.x * step.x + step.y * step.y + step.z * step.z;
  return squared < 4 ? costs[squared] : 3 * KP_CORNER_COST;
}

static uint32_t box_between(int from, int to) {
  kp_cell first = step_of(from);
  kp_cell second = step_of(to);
  uint32_t box = 0;
  for (int corner = 0; corner < 8; corner++) {
    box |= 1U << (KP_NO_MOVE + (corner & 1 ? first.x : second.x) +
                  3 * (corner & 2 ? first.y : second.y) + 9 * (corner & 4 ? first.z : second.z));
  }
  return box;
}

// The ways of one or two moves from the node before to the end of the departure. One that only
// ties must end with a shorter move, so that two ways can never rule each other out.
static void find_detours(uint32_t *detours, int arrival, int departure) {
  int before = KP_MOVE_COUNT - 1 - arrival;
  uint32_t last = cost_between(KP_NO_MOVE, departure);
  uint32_t direct = cost_between(before, KP_NO_MOVE) + last;
  for (int via = 0; via < KP_MOVE_COUNT; via++) {
    uint32_t cost = cost_between(before, via) + cost_between(via, departure);
    if (cost < direct || (cost == direct && cost_between(via, departure) < last)) {
      *detours++ = box_between(before, via) | box_between(via, departure);
    }
  }
}

kp_pruning *kp_pruning_make(void) {
  kp_pruning *pruning = calloc(1, sizeof *pruning);
  if (!pruning) return NULL;
  for (int move = 0; move < KP_MOVE_COUNT; move++) {
    pruning->moves[move] =
        (kp_move){step_of(move), cost_between(KP_NO_MOVE, move), box_between(KP_NO_MOVE, move), 0};
    for (int next = 0; move != KP_NO_MOVE && next < KP_MOVE_COUNT; next++) {
      if (next != KP_NO_MOVE) find_detours(pruning->detours[move][next], move, next);
    }
  }
  for (int move = 0; move < KP_MOVE_COUNT; move++) {
    pruning->moves[move].natural = kp_pruning_work_out(pruning, KP_ALL_FIT, move);
  }
  return pruning;
}

uint32_t kp_pruning_work_out(const kp_pruning *pruning, uint32_t neighbourhood, int arrival) {
  uint32_t moves = 0;
  for (int move = 0; move < KP_MOVE_COUNT; move++) {
    if (move == KP_NO_MOVE || (pruning->moves[move].box & ~neighbourhood)) continue;
    const uint32_t *detour = pruning->detours[arrival][move];
    while (*detour & ~neighbourhood) detour++;
    if (!*detour) moves |= 1U << move;
  }
  return moves;
}
