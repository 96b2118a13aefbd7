#include "binding.h"

void kp_lua_open_debug(lua_State *L) { (void)L; }
