// Arrays of bits that are read a word at a time from any place, so that a short run never
// straddles two reads.
#ifndef KP_NAV_GRID_BITS_H
#define KP_NAV_GRID_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A read gives at least this many bits, and zeros above those that it has.
enum { KP_BITS_READ = 56 };

// Leaves room for a read from the last bit.
static inline size_t kp_bits_size(size_t count) { return count / 8 + sizeof(uint64_t); }

// Compilers make one load of this.
static inline uint64_t kp_bits_from(const uint8_t *bits, unsigned first) {
  const uint8_t *at = bits + first / 8;
  uint64_t word = (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 |
                  (uint64_t)at[3] << 24 | (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 |
                  (uint64_t)at[6] << 48 | (uint64_t)at[7] << 56;
  return word >> first % 8;
}

static inline bool kp_bit(const uint8_t *bits, unsigned index) {
  return bits[index / 8] >> index % 8 & 1;
}

static inline void kp_write_bit(uint8_t *bits, unsigned index, bool value) {
  bits[index / 8] ^= (kp_bit(bits, index) ^ value) << index % 8;
}

#endif
