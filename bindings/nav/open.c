#include "binding.h"

void kp_lua_open_nav(lua_State *L) { (void)L; }
