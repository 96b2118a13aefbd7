#include "binding.h"

void kp_lua_open_character(lua_State *L) { (void)L; }
