#include "replication/triples.h"

static kp_triple base_at(kp_row base, int place) {
  return place < base.count ? base.triples[place] : (kp_triple){0, 0, 0};
}

// Zigzag coding: small differences of either sign become small numbers. It wraps, both ways.
static uint32_t fold(int32_t value, int32_t base) {
  uint32_t difference = (uint32_t)value - (uint32_t)base;
  return difference << 1 ^ (0U - (difference >> 31));
}

static int32_t unfold(uint32_t folded, int32_t base) {
  return (int32_t)((uint32_t)base + (folded >> 1 ^ (0U - (folded & 1))));
}

static void write_triple(kp_bit_writer *writer, kp_triple triple, kp_triple base) {
  uint32_t x = fold(triple.x, base.x);
  uint32_t y = fold(triple.y, base.y);
  uint32_t z = fold(triple.z, base.z);
  int width = 32 - __builtin_clz(x | y | z | 1);
  uint64_t changed = (x | y | z) != 0;
  uint64_t header = (uint64_t)(width - 1) << 1 | changed;
  if (width <= 16) { // Nearly all are, and go in one write.
    uint64_t all = x | (uint64_t)y << width | (uint64_t)z << 2 * width;
    kp_write_bits(writer, header | all << 6, 1 + (int)changed * (5 + 3 * width));
    return;
  }
  kp_write_bits(writer, header, 6);
  kp_write_bits(writer, x, width);
  kp_write_bits(writer, y, width);
  kp_write_bits(writer, z, width);
}

static kp_triple read_triple(kp_bit_reader *reader, kp_triple triple) {
  if (!kp_read_bits(reader, 1)) return triple;
  int width = (int)kp_read_bits(reader, 5) + 1;
  triple.x = unfold(kp_read_bits(reader, width), triple.x);
  triple.y = unfold(kp_read_bits(reader, width), triple.y);
  triple.z = unfold(kp_read_bits(reader, width), triple.z);
  return triple;
}

void kp_write_row(kp_bit_writer *writer, kp_row row, kp_row base) {
  kp_bit_writer local = *writer; // Its bytes could alias it, which would keep it out of registers.
  kp_write_bits(&local, (uint32_t)row.count, 8);
  for (int place = 0; place < row.count; place++) {
    write_triple(&local, row.triples[place], base_at(base, place));
  }
  *writer = local;
}

kp_row kp_read_row(kp_bit_reader *reader, kp_triple *room, kp_row base) {
  kp_row row = {room, (int)kp_read_bits(reader, 8)};
  for (int place = 0; place < row.count; place++) {
    room[place] = read_triple(reader, base_at(base, place));
  }
  return row;
}

bool kp_rows_equal(kp_row first, kp_row second) {
  return first.count == second.count &&
         memcmp(first.triples, second.triples, first.count * sizeof(kp_triple)) == 0;
}
