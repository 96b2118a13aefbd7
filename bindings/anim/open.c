#include "anim/assets.h"

void kp_lua_open_anim(lua_State *L) {
  kp_lua_open_skeleton(L);
  kp_lua_open_clip(L);
}
