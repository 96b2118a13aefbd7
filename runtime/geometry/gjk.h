// The general tests between two cores, radii aside.
#ifndef KP_GEOMETRY_GJK_H
#define KP_GEOMETRY_GJK_H

#include "geometry/convex.h"

bool kp_cores_are_within(const kp_convex *convex, const kp_convex *other, float distance);
kp_separation kp_core_separation(const kp_convex *convex, const kp_convex *other);

#endif
