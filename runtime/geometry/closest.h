// Nearest points between the simplest cores, in closed form.
#ifndef KP_GEOMETRY_CLOSEST_H
#define KP_GEOMETRY_CLOSEST_H

#include "base/vector.h"

typedef struct kp_point_pair {
  kp_vec3 first, second;
} kp_point_pair;

// The unit normal of a triangle's front; zero if it has no area.
kp_vec3 kp_face_normal(const kp_vec3 corners[3]);

// Bit n is set if the point lies beyond edge n, so 0 means that it is over the face.
unsigned kp_edges_facing(kp_vec3 point, const kp_vec3 corners[3], kp_vec3 normal);

kp_vec3 kp_closest_on_segment(kp_vec3 point, const kp_vec3 ends[2]);
kp_vec3 kp_closest_on_triangle(kp_vec3 point, const kp_vec3 corners[3]);
kp_point_pair kp_closest_of_segments(const kp_vec3 first[2], const kp_vec3 second[2]);

// The box is centred on the origin and not turned. If the two meet, so do the points.
kp_point_pair kp_closest_of_segment_and_box(const kp_vec3 ends[2], kp_vec3 half_size);

#endif
