// Keeping a get-up, which is animated and not simulated, out of the walls.
#ifndef KP_RAGDOLL_GET_UP_WALLS_H
#define KP_RAGDOLL_GET_UP_WALLS_H

#include "kipup/collision/query.h"
#include "ragdoll/ragdolls.h"

// The steep surface of the level that a ray meets, if any. A miss has no body.
kp_hit kp_find_wall(kp_world *world, kp_vec3 from, kp_vec3 way);

// Whether a limb could reach one.
bool kp_is_near_wall(kp_world *world, const kp_ragdoll_record *ragdoll);

// Renews the rise's shift and swerves for the present pose. Once a tick.
void kp_dodge_walls(kp_world *world, kp_ragdoll_record *ragdoll);

#endif
