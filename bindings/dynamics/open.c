#include "binding.h"

void kp_lua_open_dynamics(lua_State *L) { (void)L; }
