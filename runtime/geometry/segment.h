// How a segment lies relative to the simpler cores, radii aside. Characters, bones and most queries
// are capsules, so these closed forms carry nearly all the load.
#ifndef KP_GEOMETRY_SEGMENT_H
#define KP_GEOMETRY_SEGMENT_H

#include "geometry/convex.h"

kp_separation kp_segment_from_segment(const kp_vec3 ends[2], const kp_vec3 other[2]);
kp_separation kp_segment_from_triangle(const kp_vec3 ends[2], const kp_vec3 corners[3]);
kp_separation kp_segment_from_box(const kp_vec3 ends[2], const kp_convex *box);

#endif
