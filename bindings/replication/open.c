#include "binding.h"

void kp_lua_open_replication(lua_State *L) { (void)L; }
