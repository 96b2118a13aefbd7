// The triangles of the shapes that are drawn as instances.
#ifndef VIEWER_MODELS_H
#define VIEWER_MODELS_H

#include "render/common.h"

// A software renderer's time goes on triangles, so capsules come in several levels of detail.
typedef enum model_kind {
  MODEL_CAPSULE_TINY,
  MODEL_CAPSULE_SMALL,
  MODEL_CAPSULE_MEDIUM,
  MODEL_CAPSULE_LARGE,
  MODEL_BOX,
  MODEL_COUNT,
} model_kind;

typedef struct index_range {
  int first, count;
  int base_vertex;
} index_range;

// A capsule's vertex is a point on the unit sphere, with w = -1 or 1 for the cap that it is on.
// A box's has the axis of its face in w.
typedef struct models {
  vec4s *vertices;
  uint32_t *indices;
  index_range ranges[MODEL_COUNT];
} models;

models models_make(void);
void models_free(models *self);

// The coarsest capsule that looks round at a radius of so many pixels.
model_kind capsule_model(float pixels);

#endif
