#include "binding.h"

void kp_lua_open_collision(lua_State *L) { (void)L; }
