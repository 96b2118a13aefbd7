// A convex polytope that grows towards a convex set known only by its support points. EPA grows
// one where it is nearest to the origin, and a hull grows one where it falls shortest.
#ifndef KP_GEOMETRY_POLYTOPE_H
#define KP_GEOMETRY_POLYTOPE_H

#include "geometry/precise.h"
#include "kipup/geometry/shape.h"

#define KP_MAX_POLYTOPE_FACES (2 * KP_MAX_HULL_VERTICES - 4)

typedef struct kp_support_point {
  kp_precise position;
  kp_vec3 source; // For the user of the polytope.
} kp_support_point;

typedef struct kp_support_map {
  kp_support_point (*farthest)(const void *context, kp_precise direction);
  const void *context;
} kp_support_map;

typedef struct kp_polytope_face {
  kp_precise normal;
  double offset;
  double shortfall; // How far the set reaches beyond the face. Starts at -1, for the user to fill.
  uint8_t corners[3];
} kp_polytope_face;

typedef struct kp_polytope {
  int vertex_count, face_count;
  kp_support_point vertices[KP_MAX_HULL_VERTICES];
  kp_polytope_face faces[KP_MAX_POLYTOPE_FACES];
} kp_polytope;

// Completes one to four affinely independent vertices to a tetrahedron. False if the set is no
// thicker than `flatness`, and then `across` is a direction in which it is that thin.
bool kp_polytope_start(kp_polytope *polytope, kp_support_map set, double flatness,
                       kp_precise *across);

// Takes in a point outside. False, with nothing changed, if there is no room.
bool kp_polytope_add(kp_polytope *polytope, kp_support_point point);

#endif
