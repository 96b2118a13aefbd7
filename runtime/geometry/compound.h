// The inside of a compound.
#ifndef KP_GEOMETRY_COMPOUND_H
#define KP_GEOMETRY_COMPOUND_H

#include "geometry/bvh.h"
#include "kipup/geometry/shape.h"

typedef struct kp_compound {
  kp_bvh bvh; // A leaf is the number of a child.
  int count;
  kp_child children[];
} kp_compound;

void kp_compound_free(kp_compound *compound);

#endif
