// The overlay of a space: obstacles and doors that come and go without editing the space itself.
#ifndef KIPUP_NAV_OBSTACLE_H
#define KIPUP_NAV_OBSTACLE_H

#include "kipup/nav/space.h"

#define KP_MAX_OBSTACLES 16384 // In one space.

// An upright box or cylinder.
typedef struct kp_obstacle {
  kp_vec3 position; // Its centre.
  kp_vec3 size;     // Its full extent. A cylinder's diameter is size.x, and size.z is not read.
  float yaw;
  bool round;
  bool door; // A body that opens doors plans through it, and its path is marked there.
  bool open; // It blocks nobody.
} kp_obstacle;

// Ids count from 1 in each space and are never used twice. A dead one is KP_MISUSE. An obstacle in
// a joined space is put in all of its parts, and cannot be a door: add that to the part that it is
// in.
KP_API kp_status kp_space_add_obstacle(kp_space *space, const kp_obstacle *obstacle, uint32_t *id,
                                       kp_error *error);
KP_API kp_status kp_space_get_obstacle(const kp_space *space, uint32_t id, kp_obstacle *obstacle,
                                       kp_error *error);
KP_API kp_status kp_space_set_obstacle(kp_space *space, uint32_t id, const kp_obstacle *obstacle,
                                       kp_error *error);
KP_API kp_status kp_space_remove_obstacle(kp_space *space, uint32_t id, kp_error *error);

// The lowest live id above `after`, or 0. Start from 0 to list them all.
KP_API uint32_t kp_space_next_obstacle(const kp_space *space, uint32_t after);

#endif
