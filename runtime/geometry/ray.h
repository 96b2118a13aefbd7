// Rays against convex pieces.
#ifndef KP_GEOMETRY_RAY_H
#define KP_GEOMETRY_RAY_H

#include "geometry/convex.h"

// As kp_convex_cast, for a ray from the origin and any piece but a triangle. A ray from outside
// hits what it merely grazes, so that it cannot slip along the seam between two boxes.
bool kp_convex_raycast(kp_course path, float limit, const kp_convex *other, kp_impact *impact);

#endif
