// The surface of any shape as triangles, for baking and drawing.
#include "base/array.h"
#include "geometry/axes.h"
#include "geometry/hull.h"
#include "geometry/shape.h"

enum { SECTORS = 16, BANDS = 4 }; // Round a capsule, and from its equator to a pole.

// 1 / cos^2(pi / 16): the middle of each facet then clears the true surface.
#define ENCLOSING 1.03957F

typedef struct output {
  kp_triangle_visitor *visit;
  void *context;
} output;

static void emit(const output *out, kp_vec3 first, kp_vec3 second, kp_vec3 third) {
  out->visit(out->context, (kp_vec3[]){first, second, third});
}

// Of a sixteenth of a turn, `steps` times.
static float sine_of(int steps) {
  static const float quarter[] = {0, 0.38268343F, 0.70710678F, 0.92387953F, 1};
  int within_half = steps % 8;
  float size = quarter[within_half <= 4 ? within_half : 8 - within_half];
  return steps % 16 < 8 ? size : -size;
}

// Rings 0 to BANDS belong to the lower cap, and as many again to the upper.
static kp_vec3 capsule_vertex(const kp_convex *capsule, const kp_vec3 axes[3], int ring,
                              int sector) {
  int upper = ring > BANDS;
  int from_pole = ring - upper;
  float width = sine_of(from_pole);
  kp_vec3 unit = {width * sine_of(sector), -sine_of(from_pole + 4), width * sine_of(sector + 4)};
  return kp_add_scaled(capsule->points[upper], kp_out_of_axes(axes, unit),
                       capsule->radius * ENCLOSING);
}

static void emit_capsule(const output *out, const kp_convex *capsule) {
  kp_vec3 span = kp_subtract(capsule->points[1], capsule->points[0]);
  kp_vec3 axes[3] = {[1] = kp_unit_or(span, KP_UP)};
  axes[2] = kp_perpendicular(axes[1]);
  axes[0] = kp_cross(axes[1], axes[2]);
  for (int ring = 0; ring <= 2 * BANDS; ring++) {
    if (ring == BANDS && kp_length_squared(span) == 0) continue;
    for (int sector = 0; sector < SECTORS; sector++) {
      kp_vec3 low = capsule_vertex(capsule, axes, ring, sector);
      kp_vec3 high = capsule_vertex(capsule, axes, ring + 1, sector + 1);
      if (ring > 0) emit(out, low, capsule_vertex(capsule, axes, ring, sector + 1), high);
      if (ring < 2 * BANDS) emit(out, low, high, capsule_vertex(capsule, axes, ring + 1, sector));
    }
  }
}

static void emit_box(const output *out, const kp_convex *box) {
  for (int face = 0; face < 6; face++) {
    kp_vec3 corners[KP_MAX_HULL_VERTICES];
    kp_vec3 normal;
    kp_convex_face(box, kp_scale(box->axes[face / 2], face % 2 ? -1 : 1), corners, &normal);
    emit(out, corners[0], corners[1], corners[2]);
    emit(out, corners[0], corners[2], corners[3]);
  }
}

static void emit_hull(const output *out, const kp_convex *convex) {
  const kp_hull *hull = convex->hull;
  for (int i = 0; i < kp_array_count(hull->triangles); i += 3) {
    kp_vec3 corners[3];
    for (int j = 0; j < 3; j++) {
      kp_vec3 vertex = hull->vertices[hull->triangles[i + j]];
      corners[j] = kp_add(convex->center, kp_out_of_axes(convex->axes, vertex));
    }
    out->visit(out->context, corners);
  }
}

static bool emit_piece(void *context, const kp_piece *piece) {
  const output *out = context;
  switch (piece->convex.core) {
  case KP_CORE_SEGMENT: emit_capsule(out, &piece->convex); break;
  case KP_CORE_TRIANGLE: out->visit(out->context, piece->convex.points); break;
  case KP_CORE_BOX: emit_box(out, &piece->convex); break;
  case KP_CORE_HULL: emit_hull(out, &piece->convex); break;
  }
  return true;
}

void kp_shape_triangles(const kp_shape *shape, kp_transform transform, kp_triangle_visitor *visit,
                        void *context) {
  kp_bounds everywhere = kp_bounds_grown(kp_shape_bounds(shape, transform), 1);
  kp_shape_visit(shape, transform, everywhere, emit_piece, &(output){visit, context});
}
