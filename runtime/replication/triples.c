#include "replication/triples.h"

#include "base/vector.h"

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
  if ((x | y | z) == 0) {
    kp_write_bits(writer, 0, 1);
    return;
  }
  int width = 32 - __builtin_clz(x | y | z);
  kp_write_bits(writer, (uint32_t)(width - 1) << 1 | 1, 6);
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

static int32_t to_steps(float value, double steps) {
  double scaled = value * steps;
  if (!(fabs(scaled) < 2e9)) return scaled < 0 ? -2000000000 : 2000000000;
  return (int32_t)(scaled + copysign(0.5, scaled));
}

kp_triple kp_quantise(kp_vec3 vector, double steps) {
  return (kp_triple){to_steps(vector.x, steps), to_steps(vector.y, steps),
                     to_steps(vector.z, steps)};
}

kp_vec3 kp_dequantise(kp_triple triple, double steps) {
  return (kp_vec3){(float)(triple.x / steps), (float)(triple.y / steps), (float)(triple.z / steps)};
}

kp_triple kp_quantise_rotation(kp_quat rotation, double steps) {
  float divisor = rotation.w + (rotation.w < 0 ? -1.0F : 1.0F);
  return kp_quantise(kp_scale((kp_vec3){rotation.x, rotation.y, rotation.z}, 1 / divisor), steps);
}

kp_quat kp_dequantise_rotation(kp_triple triple, double steps) {
  kp_vec3 parameters = kp_dequantise(triple, steps);
  float factor = 2 / (1 + kp_length_squared(parameters));
  return (kp_quat){parameters.x * factor, parameters.y * factor, parameters.z * factor, factor - 1};
}
