#include "binding.h"

void kp_lua_open_anim(lua_State *L) { (void)L; }
