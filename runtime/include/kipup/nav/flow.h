// A flow field: the way to one goal from every place on a grid, for many walkers to share.
//
// It floods out from the goal only as far as it is asked about, and starts again by itself when
// the grid has changed. The answers do not depend on the order of the questions.
#ifndef KIPUP_NAV_FLOW_H
#define KIPUP_NAV_FLOW_H

#include "kipup/nav/space.h"

typedef struct kp_flow_field kp_flow_field;

typedef struct kp_flow {
  kp_vec3 target;    // A place on the way, which the body reaches in a straight line.
  kp_vec3 direction; // Towards the target, of unit length; zero at the goal.
  double cost;       // Of the cheapest cell-to-cell way to the goal: its length, if costs are 1.
} kp_flow;

// The field keeps the grid alive. A NULL profile is a point.
KP_API kp_status kp_flow_field_create(kp_space *grid, kp_vec3 goal, const kp_profile *profile,
                                      kp_flow_field **field, kp_error *error);
KP_API void kp_flow_field_destroy(kp_flow_field *field); // Takes NULL.

KP_API kp_status kp_flow_field_set_goal(kp_flow_field *field, kp_vec3 goal, kp_error *error);

// Fails as kp_space_find_path would from this point.
KP_API kp_status kp_flow_field_read(kp_flow_field *field, kp_vec3 point, kp_flow *flow,
                                    kp_error *error);

#endif
