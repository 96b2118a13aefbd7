#include "dynamics/open.h"

void kp_lua_open_dynamics(lua_State *L) {
  kp_lua_open_joints(L);
  kp_lua_open_joint_making(L);
  kp_lua_open_forces(L);
  kp_lua_open_physics_saving(L);
  kp_lua_open_physics_events(L);
}
