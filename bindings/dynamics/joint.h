// The Joint type, for the bindings that give one or add to it.
#ifndef KP_BINDINGS_JOINT_H
#define KP_BINDINGS_JOINT_H

#include "binding.h"
#include "kipup/dynamics/joints.h"

extern const kp_lua_type kp_lua_joint_type;

// Pushes nil for no joint. `owner` is the place of the world, or of any object in it.
static inline int kp_lua_push_joint(lua_State *L, int owner, kp_joint joint) {
  return kp_lua_push_object(L, owner, &kp_lua_joint_type, joint.id);
}

#endif
