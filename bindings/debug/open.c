#include "debug/open.h"

void kp_lua_open_debug(lua_State *L) {
  kp_lua_open_drawing(L);
  kp_lua_open_frames(L);
  kp_lua_open_profiler(L);
}
