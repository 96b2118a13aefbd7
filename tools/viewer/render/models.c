#include "render/models.h"

// The corners run anticlockwise, seen from outside.
static void add_triangle(models *self, int first, int second, int third) {
  arrput(self->indices, (uint32_t)first);
  arrput(self->indices, (uint32_t)second);
  arrput(self->indices, (uint32_t)third);
}

static void add_ring(models *self, int sides, float latitude, float cap) {
  for (int side = 0; side < sides; side++) {
    float longitude = 2 * GLM_PIf * (float)side / (float)sides;
    float across = cosf(latitude);
    arrput(self->vertices,
           ((vec4s){{across * sinf(longitude), sinf(latitude), across * cosf(longitude), cap}}));
  }
}

// Each cap has `rings` rings, the equator included. The two poles come after them.
static void add_capsule(models *self, int sides, int rings) {
  float step = GLM_PI_2f / (float)rings;
  for (int ring = rings - 1; ring >= 0; ring--) add_ring(self, sides, -step * (float)ring, -1);
  for (int ring = 0; ring < rings; ring++) add_ring(self, sides, step * (float)ring, 1);
  arrput(self->vertices, ((vec4s){{0, -1, 0, -1}}));
  arrput(self->vertices, ((vec4s){{0, 1, 0, 1}}));
  int poles = 2 * rings * sides;
  int top = poles - sides;
  for (int side = 0; side < sides; side++) {
    int next = (side + 1) % sides;
    add_triangle(self, poles, next, side);
    for (int low = 0; low < top; low += sides) {
      add_triangle(self, low + side, low + next, low + sides + next);
      add_triangle(self, low + side, low + sides + next, low + sides + side);
    }
    add_triangle(self, poles + 1, top + side, top + next);
  }
}

static void add_box(models *self) {
  static const int faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                  {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
  const kp_drawn_box unit = {.frame.rotation.w = 1, .size = {1, 1, 1}};
  for (int face = 0; face < 6; face++) {
    int axis = face / 2;
    for (int i = 0; i < 4; i++)
      arrput(self->vertices, glms_vec4(box_corner(&unit, faces[face][i]), (float)axis));
    add_triangle(self, 4 * face, 4 * face + 1, 4 * face + 2);
    add_triangle(self, 4 * face, 4 * face + 2, 4 * face + 3);
  }
}

models models_make(void) {
  static const int sides[] = {5, 8, 14, 32};
  static const int rings[] = {1, 2, 4, 8};
  models made = {0};
  for (int kind = 0; kind < MODEL_COUNT; kind++) {
    index_range *range = &made.ranges[kind];
    *range = (index_range){.first = count_of(made.indices), .base_vertex = count_of(made.vertices)};
    if (kind == MODEL_BOX) {
      add_box(&made);
    } else {
      add_capsule(&made, sides[kind], rings[kind]);
    }
    range->count = count_of(made.indices) - range->first;
  }
  return made;
}

void models_free(models *self) {
  arrfree(self->vertices);
  arrfree(self->indices);
}

model_kind capsule_model(float pixels) {
  if (pixels < 3) return MODEL_CAPSULE_TINY;
  if (pixels < 9) return MODEL_CAPSULE_SMALL;
  return pixels < 24 ? MODEL_CAPSULE_MEDIUM : MODEL_CAPSULE_LARGE;
}
