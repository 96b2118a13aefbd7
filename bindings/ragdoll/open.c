#include "binding.h"

void kp_lua_open_ragdoll(lua_State *L) { (void)L; }
