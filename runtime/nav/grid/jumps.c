#include "nav/grid/jumps.h"

#include <stdlib.h>

// Numbers the nodes, border included, as `per_u * u + per_v * v + base`, where u and v count from 0
// along (sign_x, sign_z).
static kp_numbering number_by(kp_cell size, int sign_x, int sign_z, kp_numbering by) {
  int first_u = sign_x < 0 ? size.x : 1;
  int first_v = sign_z < 0 ? size.z : 1;
  return (kp_numbering){by.base + by.per_x * first_u + by.per_z * first_v,
                        sign_x < 0 ? -by.per_x : by.per_x, sign_z < 0 ? -by.per_z : by.per_z};
}

// Everything starts as wall.
static bool make_direction(kp_jumps *jumps, kp_cell size, int direction) {
  int width = size.x + 2;
  int depth = size.z + 2;
  kp_numbering rows = direction & 1 ? (kp_numbering){0, depth, 1} : (kp_numbering){0, 1, width};
  jumps->straight_numbers[direction] =
      number_by(size, kp_straight_x(direction), kp_straight_z(direction), rows);
  kp_numbering skewed = width < depth ? (kp_numbering){(width - 1) * width, 1 - width, width}
                                      : (kp_numbering){(depth - 1) * depth, depth, 1 - depth};
  jumps->diagonal_numbers[direction] =
      number_by(size, kp_diagonal_x(direction), kp_diagonal_z(direction), skewed);

  int straight_words = width * depth / 64 + 1;
  int diagonal_words = (width + depth) * kp_least(width, depth) / 64 + 1;
  jumps->straight[direction] = calloc(straight_words, sizeof(kp_straight_bits));
  jumps->diagonal[direction] = calloc(diagonal_words, sizeof(kp_diagonal_bits));
  if (!jumps->straight[direction] || !jumps->diagonal[direction]) return false;
  for (int i = 0; i < straight_words; i++) jumps->straight[direction][i].stops = UINT64_MAX;
  for (int i = 0; i < diagonal_words; i++) jumps->diagonal[direction][i].barred = UINT64_MAX;
  return true;
}

kp_jumps *kp_jumps_make(const kp_grid_layer *layer) {
  kp_jumps *jumps = calloc(1, sizeof *jumps);
  if (!jumps) return NULL;
  for (int direction = 0; direction < 4; direction++) {
    if (make_direction(jumps, layer->size, direction)) continue;
    kp_jumps_free(jumps);
    return NULL;
  }
  kp_jumps_update(jumps, layer, kp_all_cells(layer->size));
  return jumps;
}

void kp_jumps_free(kp_jumps *jumps) {
  if (!jumps) return;
  for (int direction = 0; direction < 4; direction++) {
    free(jumps->straight[direction]);
    free(jumps->diagonal[direction]);
  }
  free(jumps);
}

static void update_barred(kp_jumps *jumps, const kp_grid_layer *layer, kp_cell_box box,
                          int direction) {
  int back_x = -kp_diagonal_x(direction);
  int back_z = -kp_diagonal_z(direction) * layer->stride;
  kp_numbering numbering = jumps->diagonal_numbers[direction];
  kp_diagonal_bits *bits = jumps->diagonal[direction];
  for (int z = box.lower.z; z <= box.upper.z; z++) {
    const uint8_t *fits = &layer->fits[kp_node_index(layer, box.lower.x, z)];
    for (int x = box.lower.x; x <= box.upper.x; x++, fits++) {
      bool allowed = fits[0] & fits[back_x] & fits[back_z] & fits[back_x + back_z];
      int number = kp_number(&numbering, x, z);
      kp_write_bit(&bits[number >> 6].barred, number, !allowed);
    }
  }
}

// A cursor over the leads of one straight direction, in one of the two diagonals beside it.
typedef struct lead {
  kp_diagonal_bits *bits;
  int number, step;
} lead;

static lead lead_at(const kp_jumps *jumps, int diagonal, int direction, int x, int z) {
  const kp_numbering *numbering = &jumps->diagonal_numbers[diagonal];
  return (lead){jumps->diagonal[diagonal], kp_number(numbering, x, z),
                kp_straight_x(direction) * numbering->per_x +
                    kp_straight_z(direction) * numbering->per_z};
}

static bool leads_on(const lead *first) {
  return first->bits[first->number >> 6].leads[0] >> (first->number & 63) & 1;
}

// Works back from (x, z) against the direction: over `changed` nodes, and then for as long as the
// leads differ from what they were, but over no more than `most`.
static void update_line(kp_jumps *jumps, const kp_grid_layer *layer, int direction, kp_cell from,
                        int changed, int most) {
  ptrdiff_t step = kp_straight_x(direction) + kp_straight_z(direction) * layer->stride;
  ptrdiff_t side = kp_straight_x(direction) * layer->stride - kp_straight_z(direction);
  const uint8_t *fits = &layer->fits[kp_node_index(layer, from.x, from.z)];
  int number = kp_number(&jumps->straight_numbers[direction], from.x, from.z);
  lead first = lead_at(jumps, direction, direction, from.x, from.z);
  lead second = lead_at(jumps, (direction + 3) & 3, direction, from.x, from.z);
  bool leads = leads_on(&first);
  for (int i = 0; i < most; i++, fits -= step, number--) {
    if (leads_on(&first) != leads) {
      first.bits[first.number >> 6].leads[0] ^= (uint64_t)1 << (first.number & 63);
      second.bits[second.number >> 6].leads[1] ^= (uint64_t)1 << (second.number & 63);
    } else if (i >= changed) {
      return;
    }
    bool turns_on = fits[0] & fits[side] & ~fits[side - step];
    bool turns_back = fits[0] & fits[-side] & ~fits[-side - step];
    kp_straight_bits *bits = &jumps->straight[direction][number >> 6];
    kp_write_bit(&bits->stops, number, !fits[0] | turns_on | turns_back);
    kp_write_bit(&bits->turns[0], number, turns_on);
    kp_write_bit(&bits->turns[1], number, turns_back);
    leads = fits[0] & (leads | turns_on | turns_back);
    first.number -= first.step;
    second.number -= second.step;
  }
}

void kp_jumps_update(kp_jumps *jumps, const kp_grid_layer *layer, kp_cell_box changed) {
  kp_cell_box box = kp_cell_box_grown(changed, 1, layer->size);
  kp_cell lower = box.lower;
  kp_cell upper = box.upper;
  for (int direction = 0; direction < 4; direction++) update_barred(jumps, layer, box, direction);
  int width = upper.x - lower.x + 1;
  for (int z = lower.z; z <= upper.z; z++) {
    update_line(jumps, layer, 0, (kp_cell){upper.x, 0, z}, width, upper.x + 1);
    update_line(jumps, layer, 2, (kp_cell){lower.x, 0, z}, width, layer->size.x - lower.x);
  }
  int depth = upper.z - lower.z + 1;
  for (int x = lower.x; x <= upper.x; x++) {
    update_line(jumps, layer, 1, (kp_cell){x, 0, upper.z}, depth, upper.z + 1);
    update_line(jumps, layer, 3, (kp_cell){x, 0, lower.z}, depth, layer->size.z - lower.z);
  }
}
