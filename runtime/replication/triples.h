// The one form that state takes on the wire: a row of integer triples, sent as differences from an
// earlier row. A triple that has not changed costs one bit.
#ifndef KP_REPLICATION_TRIPLES_H
#define KP_REPLICATION_TRIPLES_H

#include "base/vector.h"
#include "replication/bits.h"

enum { KP_MAX_TRIPLES = 255 };

typedef struct kp_triple {
  int32_t x, y, z;
} kp_triple;

typedef struct kp_row {
  kp_triple *triples;
  int count;
} kp_row;

// `base` may be shorter than the row, or empty: what it lacks counts as zero.
void kp_write_row(kp_bit_writer *writer, kp_row row, kp_row base);

// Reads into room for KP_MAX_TRIPLES.
kp_row kp_read_row(kp_bit_reader *reader, kp_triple *room, kp_row base);

bool kp_rows_equal(kp_row first, kp_row second);

static inline int32_t kp_to_steps(float value, double steps) {
  double scaled = value * steps;
  if (!(fabs(scaled) < 2e9)) return scaled < 0 ? -2000000000 : 2000000000;
  return (int32_t)(scaled + copysign(0.5, scaled));
}

// In whole steps, of which there are `steps` to the unit.
static inline kp_triple kp_quantise(kp_vec3 vector, double steps) {
  return (kp_triple){kp_to_steps(vector.x, steps), kp_to_steps(vector.y, steps),
                     kp_to_steps(vector.z, steps)};
}

static inline kp_vec3 kp_dequantise(kp_triple triple, double steps) {
  return (kp_vec3){(float)(triple.x / steps), (float)(triple.y / steps), (float)(triple.z / steps)};
}

// As modified Rodrigues parameters, which need no choice of a largest component, and which make a
// rotation of any three numbers. The error is at most 2 / steps radians about each axis.
static inline kp_triple kp_quantise_rotation(kp_quat rotation, double steps) {
  float divisor = rotation.w + (rotation.w < 0 ? -1.0F : 1.0F);
  return kp_quantise(kp_scale((kp_vec3){rotation.x, rotation.y, rotation.z}, 1 / divisor), steps);
}

static inline kp_quat kp_dequantise_rotation(kp_triple triple, double steps) {
  kp_vec3 parameters = kp_dequantise(triple, steps);
  float factor = 2 / (1 + kp_length_squared(parameters));
  return (kp_quat){parameters.x * factor, parameters.y * factor, parameters.z * factor, factor - 1};
}

#endif
