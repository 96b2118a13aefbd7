// Nearest points between the simplest cores, in closed form.
#ifndef KP_GEOMETRY_CLOSEST_H
#define KP_GEOMETRY_CLOSEST_H

#include "base/vector.h"

typedef struct kp_point_pair {
  kp_vec3 first, second;
} kp_point_pair;

kp_vec3 kp_closest_on_segment(kp_vec3 point, const kp_vec3 ends[2]);
kp_vec3 kp_closest_on_triangle(kp_vec3 point, const kp_vec3 corners[3]);
kp_point_pair kp_closest_of_segments(const kp_vec3 first[2], const kp_vec3 second[2]);

// The box is centred on the origin and not turned. The points are equal if the two meet.
kp_point_pair kp_closest_of_segment_and_box(const kp_vec3 ends[2], kp_vec3 half_size);

#endif
