#include "binding.h"

void kp_lua_open_navmesh(lua_State *L) { (void)L; }
