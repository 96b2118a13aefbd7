// Timing a call that names no world, such as a path search. It counts towards the profiled world
// whose scripts ran last. Neither function allocates or raises.
#ifndef KP_DEBUG_STAGES_H
#define KP_DEBUG_STAGES_H

#include <lua.h>

#include "kipup/base/profiler.h"

void kp_lua_begin_stage(lua_State *L, kp_stage stage);
void kp_lua_end_stage(lua_State *L, kp_stage stage);

#endif
