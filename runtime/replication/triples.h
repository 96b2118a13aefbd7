// The one form that state takes on the wire: a row of integer triples, sent as differences from an
// earlier row. A triple that has not changed costs one bit.
#ifndef KP_REPLICATION_TRIPLES_H
#define KP_REPLICATION_TRIPLES_H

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

// In whole steps, of which there are `steps` to the unit.
kp_triple kp_quantise(kp_vec3 vector, double steps);
kp_vec3 kp_dequantise(kp_triple triple, double steps);

// As modified Rodrigues parameters, which need no choice of a largest component, and which make a
// rotation of any three numbers. The error is at most 2 / steps radians about each axis.
kp_triple kp_quantise_rotation(kp_quat rotation, double steps);
kp_quat kp_dequantise_rotation(kp_triple triple, double steps);

#endif
