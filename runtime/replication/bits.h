// Streams of bits, lowest first. Running off the end sets a flag, for one test after the last call.
#ifndef KP_REPLICATION_BITS_H
#define KP_REPLICATION_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "kipup/base/math.h"

// Copy one to mark a place, and copy it back to return there.
typedef struct kp_bit_writer {
  uint8_t *bytes;
  size_t capacity, size;
  uint64_t pending;
  int pending_count;
} kp_bit_writer;

typedef struct kp_bit_reader {
  const uint8_t *bytes;
  size_t size, position;
  uint64_t pending;
  int pending_count;
  bool overran;
} kp_bit_reader;

// `value` has at most `count` bits, and that is at most 56. Where there is room it stores eight
// bytes however many are due, which takes one instruction and no guess at a branch.
static inline void kp_write_bits(kp_bit_writer *writer, uint64_t value, int count) {
  uint64_t bits = writer->pending | value << writer->pending_count;
  int total = writer->pending_count + count;
  if (writer->size + 8 <= writer->capacity) {
    uint8_t *bytes = writer->bytes + writer->size;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) bytes[i] = (uint8_t)(bits >> 8 * i);
  } else {
    for (size_t i = writer->size; i < writer->capacity; i++) {
      writer->bytes[i] = (uint8_t)(bits >> 8 * (i - writer->size));
    }
  }
  writer->size += (size_t)(total >> 3);
  writer->pending = bits >> (total & ~7);
  writer->pending_count = total & 7;
}

static inline bool kp_writer_overflowed(const kp_bit_writer *writer) {
  return writer->size + (writer->pending_count > 0) > writer->capacity;
}

// Pads to a whole byte, and returns the size.
static inline size_t kp_finish_bits(kp_bit_writer *writer) {
  kp_write_bits(writer, 0, -writer->pending_count & 7);
  return writer->size;
}

static inline uint32_t kp_read_bits(kp_bit_reader *reader, int count) {
  for (; reader->pending_count < count; reader->pending_count += 8) {
    if (reader->position < reader->size) {
      reader->pending |= (uint64_t)reader->bytes[reader->position++] << reader->pending_count;
    } else {
      reader->overran = true;
    }
  }
  uint32_t value = (uint32_t)(reader->pending & (((uint64_t)1 << count) - 1));
  reader->pending >>= count;
  reader->pending_count -= count;
  return value;
}

// Whether the stream was exactly as long as what was read.
static inline bool kp_reader_is_spent(const kp_bit_reader *reader) {
  return !reader->overran && reader->position == reader->size;
}

static inline void kp_write_float(kp_bit_writer *writer, float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  kp_write_bits(writer, bits, 32);
}

static inline float kp_read_float(kp_bit_reader *reader) {
  uint32_t bits = kp_read_bits(reader, 32);
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline void kp_write_vector(kp_bit_writer *writer, kp_vec3 vector) {
  kp_write_float(writer, vector.x);
  kp_write_float(writer, vector.y);
  kp_write_float(writer, vector.z);
}

static inline kp_vec3 kp_read_vector(kp_bit_reader *reader) {
  kp_vec3 vector;
  vector.x = kp_read_float(reader);
  vector.y = kp_read_float(reader);
  vector.z = kp_read_float(reader);
  return vector;
}

#endif
