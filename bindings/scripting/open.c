#include "binding.h"

void kp_lua_open_scripting(lua_State *L) { (void)L; }
