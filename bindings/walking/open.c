#include "binding.h"

void kp_lua_open_walking(lua_State *L) { (void)L; }
