// Random shapes, and slow answers about them that share no method with the core.
#ifndef SPEC_SUPPORT_BRUTE_FORCE_H
#define SPEC_SUPPORT_BRUTE_FORCE_H

#include "base/random.h"
#include "geometry/precise.h"
#include "kipup/geometry/shape.h"

enum { SHAPE_KIND_COUNT = KP_COMPOUND + 1, MAX_BLOB_POINTS = 8, MAX_MODEL_BLOBS = 18 };

// All that is within `radius` of the hull of some points.
typedef struct blob {
  int count;
  kp_precise points[MAX_BLOB_POINTS];
  double radius;
} blob;

// A placed shape, and the same as blobs, measured from the placement's position.
typedef struct model {
  kp_shape *shape;
  kp_quat rotation;
  int count;
  blob blobs[MAX_MODEL_BLOBS];
} model;

// With `square`, lengths are whole quarters and turns are right angles, so faces are parallel and
// touches are exact.
typedef struct dice {
  kp_random random;
  bool square;
} dice;

float roll_length(dice *roll, float least, float most);
kp_vec3 roll_vector(dice *roll, float most);
kp_quat roll_rotation(dice *roll);

// About 2 m across at most. The caller releases its shape.
model roll_model(dice *roll, kp_shape_kind kind);

// The gap between a blob moved by `offset` and a model, or minus the depth in its deepest blob.
double brute_gap(const blob *mover, kp_precise offset, const model *other);

// Whether the gap falls below `gap` anywhere from one offset to another.
bool brute_gap_falls_below(const blob *mover, kp_precise from, kp_precise to, const model *other,
                           double gap);

// The gap between the shadows of two blobs on an axis.
double brute_gap_along(const blob *mover, kp_precise offset, const blob *other, kp_precise axis);

// `quick`, or 50 times that with KIPUP_FULL=1.
int trial_count(int quick);

#endif
