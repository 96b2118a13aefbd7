// The Shape type, for the bindings that take or give one.
#ifndef KP_BINDINGS_SHAPE_H
#define KP_BINDINGS_SHAPE_H

#include "binding.h"
#include "kipup/geometry/shape.h"

extern const kp_lua_type kp_lua_shape_type;

// Pushes an empty Shape, and gives the place for the reference that it will own. The userdata
// exists before the shape does, so no error can leak one.
kp_shape **kp_lua_new_shape(lua_State *L);

// Valid for as long as Lua holds the userdata.
const kp_shape *kp_lua_check_shape(lua_State *L, int index, const char *name);

#endif
