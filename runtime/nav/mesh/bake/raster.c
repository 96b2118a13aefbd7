#include "nav/mesh/bake/raster.h"

#include "base/error.h"

#define WALL_RISE 1e9

static kp_face make_face(const kp_window *window, const kp_level_triangle *triangle) {
  kp_face face = {.solid = triangle->solid, .low = FLT_MAX, .high = -FLT_MAX};
  for (int i = 0; i < 3; i++) {
    kp_vec3 corner = triangle->corners[i];
    face.corners[i] = (kp_plan){corner.x / window->cell - KP_LATTICE_ORIGIN.x - window->first_x,
                                corner.z / window->cell - KP_LATTICE_ORIGIN.z - window->first_z};
    face.heights[i] = corner.y;
    face.low = kp_min(face.low, corner.y);
    face.high = kp_max(face.high, corner.y);
  }
  kp_plan first = kp_plan_minus(face.corners[1], face.corners[0]);
  kp_plan second = kp_plan_minus(face.corners[2], face.corners[0]);
  double first_rise = (double)face.heights[1] - face.heights[0];
  double second_rise = (double)face.heights[2] - face.heights[0];
  double cover = kp_plan_cross(first, second);
  face.upward = cover < 0;
  face.rise_x = face.rise_z = (float)WALL_RISE;
  if (fabs(cover) < 1e-9) return face;
  face.rise_x = (float)((first_rise * second.z - second_rise * first.z) / cover);
  face.rise_z = (float)((second_rise * first.x - first_rise * second.x) / cover);
  return face;
}

static bool add_crossing(kp_raster *raster, int column, float height, int face) {
  int index = kp_array_count(raster->crossings);
  kp_crossing *added = arraddnptr(raster->crossings, 1);
  int *link = &raster->tops[column];
  for (int depth = 1; *link >= 0 && raster->crossings[*link].height >= height; depth++) {
    if (depth == KP_MAX_BAKE_SURFACES) return false;
    link = &raster->crossings[*link].below;
  }
  *added = (kp_crossing){height, face, *link};
  *link = index;
  return true;
}

// Two faces that share an edge get the same answer for it, so a column passes through exactly one.
static double x_on_row(kp_plan near, kp_plan far, int row) {
  return near.x + (far.x - near.x) * ((row - near.z) / (far.z - near.z));
}

static void order_by_z(kp_plan *a, kp_plan *b) {
  if (a->z <= b->z) return;
  kp_plan swapped = *a;
  *a = *b;
  *b = swapped;
}

static bool sample_face(kp_raster *raster, int index) {
  const kp_face *face = &raster->faces[index];
  int side = raster->window.side;
  kp_plan near = face->corners[0], middle = face->corners[1], far = face->corners[2];
  order_by_z(&near, &middle);
  order_by_z(&middle, &far);
  order_by_z(&near, &middle);
  int end_row = kp_ceil_int(kp_between(far.z, 0, side));
  for (int row = kp_ceil_int(kp_between(near.z, 0, side)); row < end_row; row++) {
    double a = x_on_row(near, far, row);
    double b = row < middle.z ? x_on_row(near, middle, row) : x_on_row(middle, far, row);
    int end = kp_ceil_int(kp_between(kp_most(a, b), 0, side));
    for (int x = kp_ceil_int(kp_between(kp_least(a, b), 0, side)); x < end; x++) {
      float height =
          kp_clamp((float)kp_face_height(face, (kp_plan){x, row}), face->low, face->high);
      if (!add_crossing(raster, row * side + x, height, index)) return false;
    }
  }
  return true;
}

kp_status kp_raster_fill(kp_raster *raster, kp_window window, kp_nearby nearby, kp_error *error) {
  int columns = window.side * window.side;
  raster->window = window;
  kp_array_clear(raster->faces);
  kp_array_clear(raster->crossings);
  kp_array_reset(raster->tops, columns, 0xFF);
  for (int i = 0; i < nearby.count; i++) {
    arrput(raster->faces, make_face(&window, &nearby.level[nearby.chosen[i]]));
    if (sample_face(raster, i) &&
        arrlen(raster->crossings) <= (ptrdiff_t)columns * KP_MAX_BAKE_SURFACES)
      continue;
    kp_vec3 near = nearby.level[nearby.chosen[i]].corners[0];
    return kp_misuse(error, "more than %d surfaces lie above one another near (%g, %g, %g)",
                     KP_MAX_BAKE_SURFACES, near.x, near.y, near.z);
  }
  return KP_OK;
}

void kp_raster_free(kp_raster *raster) {
  arrfree(raster->faces);
  arrfree(raster->crossings);
  arrfree(raster->tops);
}
