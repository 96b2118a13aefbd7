// Mass properties of uniform solids.
#ifndef KP_GEOMETRY_MASS_H
#define KP_GEOMETRY_MASS_H

#include "geometry/hull.h"
#include "geometry/shape.h"

kp_mass_properties kp_capsule_mass(float radius, float half_segment);
kp_mass_properties kp_box_mass(kp_vec3 half_size);
kp_mass_properties kp_hull_mass(const kp_hull *hull);

// Space that children share counts for each. All zero if any child is a surface.
kp_mass_properties kp_compound_mass(const kp_child *children, int count);

#endif
