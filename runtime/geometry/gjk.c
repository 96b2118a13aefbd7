// Gilbert, Johnson and Keerthi's search for the point of `convex` minus `other` that is nearest to
// the origin, and van den Bergen's expanding polytope (EPA) for when the origin is inside.
#include "geometry/gjk.h"

#include "geometry/polytope.h"

// In metres: how near the origin counts as on it, and how small a gain ends a search.
#define MEETING 1e-8
#define SETTLED 1e-7

enum { MAX_STEPS = 64 };

typedef struct pair {
  const kp_convex *convex, *other;
} pair;

// The `source` of each vertex is its point on `other`.
typedef struct simplex {
  int count;
  kp_support_point vertices[4];
} simplex;

// A point of a simplex. Vertices with no weight play no part in it.
typedef struct blend {
  kp_precise point;
  double squared;
  double weights[4];
} blend;

static kp_support_point farthest(const void *context, kp_precise direction) {
  const pair *cores = context;
  kp_vec3 along = kp_rounded(direction);
  kp_vec3 own = kp_convex_support(cores->convex, along);
  kp_vec3 source = kp_convex_support(cores->other, kp_negate(along));
  return (kp_support_point){kp_precise_subtract(kp_precise_of(own), kp_precise_of(source)), source};
}

static void try_edge(blend *best, const kp_support_point *vertices, int first, int second) {
  kp_precise start = vertices[first].position;
  kp_precise span = kp_precise_subtract(vertices[second].position, start);
  double reach = -kp_precise_dot(start, span);
  double length = kp_precise_dot(span, span);
  double fraction = reach <= 0 ? 0 : reach >= length ? 1 : reach / length;
  kp_precise point = kp_precise_add_scaled(start, span, fraction);
  double squared = kp_precise_dot(point, point);
  if (squared >= best->squared) return;
  *best = (blend){.point = point, .squared = squared};
  best->weights[first] = 1 - fraction;
  best->weights[second] += fraction;
}

static void try_face(blend *best, const kp_support_point *vertices, int first, int second,
                     int third) {
  const int corners[3] = {first, second, third};
  kp_precise area = kp_precise_area(vertices[first].position, vertices[second].position,
                                    vertices[third].position);
  double weights[3];
  bool inside = true;
  for (int i = 0; i < 3; i++) {
    int from = corners[(i + 1) % 3];
    int to = corners[(i + 2) % 3];
    weights[i] =
        kp_precise_dot(area, kp_precise_cross(vertices[from].position, vertices[to].position));
    if (weights[i] > 0) continue;
    inside = false;
    try_edge(best, vertices, from, to);
  }
  if (!inside) return;
  double height = kp_precise_dot(area, vertices[first].position);
  kp_precise point = kp_precise_scale(area, height / kp_precise_dot(area, area));
  double squared = kp_precise_dot(point, point);
  if (squared >= best->squared) return;
  *best = (blend){.point = point, .squared = squared};
  double total = weights[0] + weights[1] + weights[2];
  for (int i = 0; i < 3; i++) best->weights[corners[i]] = weights[i] / total;
}

// The newest vertex is the last, and the origin is on its side of the opposite face.
static void try_tetrahedron(blend *best, const kp_support_point *vertices) {
  kp_precise apex = vertices[3].position;
  bool inside = true;
  for (int i = 0; i < 3; i++) {
    int next = (i + 1) % 3;
    kp_precise area = kp_precise_area(apex, vertices[i].position, vertices[next].position);
    double inward = kp_precise_dot(area, kp_precise_subtract(vertices[(i + 2) % 3].position, apex));
    if (inward * kp_precise_dot(area, apex) < 0) continue;
    inside = false;
    try_face(best, vertices, i, next, 3);
  }
  if (inside) *best = (blend){.weights = {0.25, 0.25, 0.25, 0.25}};
}

static kp_vec3 source_of(const blend *found, const kp_support_point *vertices, int count) {
  kp_precise source = {0, 0, 0};
  for (int i = 0; i < count; i++) {
    source = kp_precise_add_scaled(source, kp_precise_of(vertices[i].source), found->weights[i]);
  }
  return kp_rounded(source);
}

// Moves `nearest` nearer to the origin with a new vertex, and drops those that it has no more use
// for. False, with nothing changed, if the vertex does not help.
static bool improve(simplex *shape, blend *nearest, kp_support_point vertex) {
  shape->vertices[shape->count] = vertex;
  blend found = {.squared = nearest->squared};
  if (shape->count == 1) try_edge(&found, shape->vertices, 0, 1);
  if (shape->count == 2) try_face(&found, shape->vertices, 0, 1, 2);
  if (shape->count == 3) try_tetrahedron(&found, shape->vertices);
  if (!(found.squared < nearest->squared)) return false;
  int kept = 0;
  for (int i = 0; i <= shape->count; i++) {
    if (found.weights[i] <= 0) continue;
    found.weights[kept] = found.weights[i];
    shape->vertices[kept++] = shape->vertices[i];
  }
  shape->count = kept;
  *nearest = found;
  return true;
}

static kp_vec3 inner_point(const kp_convex *convex) {
  return convex->core >= KP_CORE_BOX ? convex->center : convex->points[0];
}

// With `enough` above 0, it stops as soon as it knows on which side of that the distance lies.
static blend search(const pair *cores, simplex *shape, double enough) {
  kp_vec3 guess = kp_subtract(inner_point(cores->other), inner_point(cores->convex));
  shape->count = 1;
  shape->vertices[0] = farthest(cores, kp_precise_of(guess));
  kp_precise start = shape->vertices[0].position;
  blend nearest = {start, kp_precise_dot(start, start), {1}};
  for (int step = 0; step < MAX_STEPS; step++) {
    double at_most = sqrt(nearest.squared);
    if (at_most <= MEETING || at_most <= enough) break;
    kp_support_point vertex = farthest(cores, kp_precise_scale(nearest.point, -1));
    double at_least = kp_precise_dot(nearest.point, vertex.position) / at_most;
    if (at_most - at_least <= SETTLED || (enough > 0 && at_least > enough)) break;
    if (!improve(shape, &nearest, vertex)) break;
  }
  return nearest;
}

static const kp_polytope_face *nearest_face(const kp_polytope *polytope) {
  const kp_polytope_face *nearest = polytope->faces;
  for (int i = 1; i < polytope->face_count; i++) {
    if (polytope->faces[i].offset < nearest->offset) nearest = &polytope->faces[i];
  }
  return nearest;
}

// Several triangles may share the nearest plane, and only one of them holds the nearest point.
static kp_vec3 deepest_source(const kp_polytope *polytope, const kp_polytope_face *nearest) {
  blend best = {.squared = DBL_MAX};
  kp_vec3 source = polytope->vertices[0].source;
  for (int i = 0; i < polytope->face_count; i++) {
    const kp_polytope_face *face = &polytope->faces[i];
    if (face->offset > nearest->offset + KP_TOUCHING_GAP) continue;
    kp_support_point corners[3];
    for (int j = 0; j < 3; j++) {
      corners[j] = polytope->vertices[face->corners[j]];
      corners[j].position =
          kp_precise_add_scaled(corners[j].position, nearest->normal, -nearest->offset);
    }
    double before = best.squared;
    try_face(&best, corners, 0, 1, 2);
    if (best.squared < before) source = source_of(&best, corners, 3);
  }
  return source;
}

static kp_separation expand(const pair *cores, const simplex *shape, const blend *meeting) {
  kp_polytope polytope;
  polytope.vertex_count = shape->count;
  for (int i = 0; i < shape->count; i++) polytope.vertices[i] = shape->vertices[i];
  kp_precise across;
  if (!kp_polytope_start(&polytope, (kp_support_map){farthest, cores}, SETTLED, &across)) {
    return (kp_separation){0, kp_rounded(across),
                           source_of(meeting, shape->vertices, shape->count)};
  }
  // If the polytope fills up first, the shortest way out that was seen still parts the cores.
  kp_precise way_out = {0, -1, 0};
  double depth = DBL_MAX;
  const kp_polytope_face *face = NULL;
  for (bool growing = true; growing;) {
    face = nearest_face(&polytope);
    kp_support_point vertex = farthest(cores, face->normal);
    double reach = kp_precise_dot(face->normal, vertex.position);
    if (reach <= depth) {
      way_out = face->normal;
      depth = reach;
    }
    growing = reach - face->offset > SETTLED && kp_polytope_add(&polytope, vertex);
  }
  return (kp_separation){(float)-depth, kp_negate(kp_rounded(way_out)),
                         deepest_source(&polytope, face)};
}

bool kp_cores_are_within(const kp_convex *convex, const kp_convex *other, float distance) {
  simplex shape;
  return search(&(pair){convex, other}, &shape, distance).squared <= (double)distance * distance;
}

kp_separation kp_core_separation(const kp_convex *convex, const kp_convex *other) {
  pair cores = {convex, other};
  simplex shape;
  blend nearest = search(&cores, &shape, 0);
  double distance = sqrt(nearest.squared);
  if (distance <= 2 * SETTLED) return expand(&cores, &shape, &nearest);
  return (kp_separation){(float)distance, kp_rounded(kp_precise_scale(nearest.point, 1 / distance)),
                         source_of(&nearest, shape.vertices, shape.count)};
}
