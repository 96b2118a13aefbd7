// Tables that let jump point search cross 64 nodes with one read, along diagonals too.
//
// Each direction numbers the nodes so that a step along it adds 1, and keeps its bits in that
// order. Unlike tables of distances, these change only along the rows and columns of an edit.
#ifndef KP_NAV_GRID_JUMPS_H
#define KP_NAV_GRID_JUMPS_H

#include "nav/grid/grid.h"

// Directions go round from +X towards +Z. Diagonal d lies between straight d and the next.
static inline int kp_straight_x(int direction) { return (1 - direction) & ((direction & 1) - 1); }
static inline int kp_straight_z(int direction) { return (2 - direction) & -(direction & 1); }
static inline int kp_diagonal_x(int direction) { return 1 - ((direction + 1) & 2); }
static inline int kp_diagonal_z(int direction) { return 1 - (direction & 2); }

typedef struct kp_numbering {
  int base, per_x, per_z;
} kp_numbering;

typedef struct kp_straight_bits {
  uint64_t stops;    // Walls and jump points.
  uint64_t turns[2]; // A wall has just ended on the side of the next direction, or of the last.
} kp_straight_bits;

typedef struct kp_diagonal_bits {
  uint64_t barred;   // The diagonal move into this node is not allowed.
  uint64_t leads[2]; // From here, each straight part of the diagonal meets a jump point.
} kp_diagonal_bits;

typedef struct kp_jumps {
  kp_numbering straight_numbers[4], diagonal_numbers[4];
  kp_straight_bits *straight[4];
  kp_diagonal_bits *diagonal[4];
} kp_jumps;

static inline int kp_number(const kp_numbering *numbering, int x, int z) {
  return numbering->base + x * numbering->per_x + z * numbering->per_z;
}

// NULL if memory ran out.
kp_jumps *kp_jumps_make(const kp_grid_layer *layer);
void kp_jumps_update(kp_jumps *jumps, const kp_grid_layer *layer, kp_cell_box changed);
void kp_jumps_free(kp_jumps *jumps);

#endif
