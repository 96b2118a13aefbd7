#include "geometry/polytope.h"

typedef struct edge {
  uint8_t from, to;
} edge;

// The rim of the faces that a new point sees.
typedef struct horizon {
  int count;
  edge edges[3 * KP_MAX_POLYTOPE_FACES];
} horizon;

static void add_face(kp_polytope *polytope, uint8_t first, uint8_t second, uint8_t third) {
  const kp_support_point *vertices = polytope->vertices;
  kp_precise corner = vertices[first].position;
  kp_precise normal =
      kp_precise_unit(kp_precise_area(corner, vertices[second].position, vertices[third].position));
  polytope->faces[polytope->face_count++] =
      (kp_polytope_face){normal, kp_precise_dot(normal, corner), -1, {first, second, third}};
}

// A unit direction at right angles to all the vertices so far.
static kp_precise direction_across(const kp_polytope *polytope) {
  const kp_support_point *vertices = polytope->vertices;
  if (polytope->vertex_count == 1) return (kp_precise){0, 1, 0};
  if (polytope->vertex_count == 3) {
    return kp_precise_unit(
        kp_precise_area(vertices[0].position, vertices[1].position, vertices[2].position));
  }
  kp_precise line =
      kp_precise_unit(kp_precise_subtract(vertices[1].position, vertices[0].position));
  kp_precise aside = fabs(line.x) < 0.6 ? (kp_precise){1, 0, 0} : (kp_precise){0, 1, 0};
  return kp_precise_unit(kp_precise_cross(line, aside));
}

static bool add_dimension(kp_polytope *polytope, kp_support_map set, double flatness,
                          kp_precise *across) {
  *across = direction_across(polytope);
  kp_support_point ahead = set.farthest(set.context, *across);
  kp_support_point behind = set.farthest(set.context, kp_precise_scale(*across, -1));
  double level = kp_precise_dot(*across, polytope->vertices[0].position);
  double rise = kp_precise_dot(*across, ahead.position) - level;
  double fall = level - kp_precise_dot(*across, behind.position);
  polytope->vertices[polytope->vertex_count++] = rise >= fall ? ahead : behind;
  return rise > flatness || fall > flatness;
}

bool kp_polytope_start(kp_polytope *polytope, kp_support_map set, double flatness,
                       kp_precise *across) {
  while (polytope->vertex_count < 4) {
    if (!add_dimension(polytope, set, flatness, across)) return false;
  }
  const kp_support_point *vertices = polytope->vertices;
  kp_precise base =
      kp_precise_area(vertices[0].position, vertices[1].position, vertices[2].position);
  bool above =
      kp_precise_dot(base, kp_precise_subtract(vertices[3].position, vertices[0].position)) > 0;
  uint8_t second = above ? 2 : 1;
  uint8_t third = above ? 1 : 2;
  polytope->face_count = 0;
  add_face(polytope, 0, second, third);
  add_face(polytope, second, 0, 3);
  add_face(polytope, third, second, 3);
  add_face(polytope, 0, third, 3);
  return true;
}

// An edge between two seen faces comes once from each, and cancels.
static void toggle_edge(horizon *rim, uint8_t from, uint8_t to) {
  for (int i = 0; i < rim->count; i++) {
    if (rim->edges[i].from != to || rim->edges[i].to != from) continue;
    rim->edges[i] = rim->edges[--rim->count];
    return;
  }
  rim->edges[rim->count++] = (edge){from, to};
}

// A point in a face's plane must not see it through rounding, or a new face could have no area.
static bool sees(kp_precise point, const kp_polytope_face *face) {
  double allowance = 1e-12 * (fabs(point.x) + fabs(point.y) + fabs(point.z) + fabs(face->offset));
  return kp_precise_dot(face->normal, point) - face->offset > allowance;
}

bool kp_polytope_add(kp_polytope *polytope, kp_support_point point) {
  if (polytope->vertex_count == KP_MAX_HULL_VERTICES) return false;
  horizon rim;
  rim.count = 0;
  int kept = polytope->face_count;
  for (int i = 0; i < polytope->face_count; i++) {
    const kp_polytope_face *face = &polytope->faces[i];
    if (!sees(point.position, face)) continue;
    for (int j = 0; j < 3; j++) toggle_edge(&rim, face->corners[j], face->corners[(j + 1) % 3]);
    kept--;
  }
  if (rim.count == 0 || kept + rim.count > KP_MAX_POLYTOPE_FACES) return false;

  for (int i = polytope->face_count - 1; i >= 0; i--) {
    if (!sees(point.position, &polytope->faces[i])) continue;
    polytope->faces[i] = polytope->faces[--polytope->face_count];
  }
  uint8_t apex = (uint8_t)polytope->vertex_count++;
  polytope->vertices[apex] = point;
  for (int i = 0; i < rim.count; i++) add_face(polytope, rim.edges[i].from, rim.edges[i].to, apex);
  return true;
}
