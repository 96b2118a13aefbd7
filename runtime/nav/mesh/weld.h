// Checking a user's triangles, and finding the corners that they share.
#ifndef KP_NAV_MESH_WELD_H
#define KP_NAV_MESH_WELD_H

#include "kipup/geometry/shape.h"

// KP_MISUSE for too many triangles, an index past the vertices or a vertex out of range.
kp_status kp_check_triangles(const kp_mesh_definition *mesh, int most, kp_error *error);

// A new growable array that gives, for each point, the first that is equal to it.
int *kp_weld(const kp_vec3 *points, int count);

#endif
