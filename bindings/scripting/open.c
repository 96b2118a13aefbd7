#include "scripting/parts.h"

void kp_lua_open_scripting(lua_State *L) {
  kp_lua_open_guarded(L);
  kp_lua_open_files(L);
  kp_lua_open_digest(L);
}
