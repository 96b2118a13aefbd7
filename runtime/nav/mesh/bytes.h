// Little-endian numbers in a block of bytes. One cursor both writes and reads, so a format is
// described once, by a function that passes it the address of each field.
#ifndef KP_NAV_MESH_BYTES_H
#define KP_NAV_MESH_BYTES_H

#include "base/array.h"
#include "nav/mesh/plan.h"

typedef struct kp_cursor {
  uint8_t *written;    // A growable array, when writing.
  const uint8_t *next; // NULL when writing.
  size_t left;
  bool is_bad; // It read past the end, or something out of range. Reads then give zero.
} kp_cursor;

static inline uint64_t kp_pass_bits(kp_cursor *cursor, uint64_t bits, size_t size) {
  if (!cursor->next) {
    for (size_t i = 0; i < size; i++) arrput(cursor->written, (uint8_t)(bits >> 8 * i));
    return bits;
  }
  cursor->is_bad |= cursor->left < size;
  if (cursor->is_bad) return 0;
  bits = 0;
  for (size_t i = 0; i < size; i++) bits |= (uint64_t)*cursor->next++ << 8 * i;
  cursor->left -= size;
  return bits;
}

// Gives back what was written or read, which must be from `least` to `most`.
static inline int kp_pass_int(kp_cursor *cursor, int value, int least, int most) {
  value = (int32_t)kp_pass_bits(cursor, (uint32_t)value, 4);
  cursor->is_bad |= value < least || value > most;
  return cursor->is_bad ? least : value;
}

static inline bool kp_pass_flag(kp_cursor *cursor, bool value) {
  return kp_pass_bits(cursor, value, 1) != 0;
}

static inline void kp_pass_any_float(kp_cursor *cursor, float *value) {
  uint32_t bits = 0;
  memcpy(&bits, value, sizeof bits);
  bits = (uint32_t)kp_pass_bits(cursor, bits, sizeof bits);
  memcpy(value, &bits, sizeof bits);
}

// Twice the largest magnitude leaves room for the border of a level that ends there.
static inline void kp_pass_float(kp_cursor *cursor, float *value) {
  kp_pass_any_float(cursor, value);
  cursor->is_bad |= !(fabsf(*value) <= 2 * KP_MAX_MAGNITUDE);
}

static inline void kp_pass_double(kp_cursor *cursor, double *value) {
  uint64_t bits = 0;
  memcpy(&bits, value, sizeof bits);
  bits = kp_pass_bits(cursor, bits, sizeof bits);
  memcpy(value, &bits, sizeof bits);
  cursor->is_bad |= !(fabs(*value) <= 2 * KP_MAX_MAGNITUDE);
}

static inline void kp_pass_plan(kp_cursor *cursor, kp_plan *point) {
  kp_pass_double(cursor, &point->x);
  kp_pass_double(cursor, &point->z);
}

static inline void kp_pass_vector(kp_cursor *cursor, kp_vec3 *vector) {
  kp_pass_float(cursor, &vector->x);
  kp_pass_float(cursor, &vector->y);
  kp_pass_float(cursor, &vector->z);
}

#endif
