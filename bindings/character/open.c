#include "character/open.h"

const kp_lua_type kp_lua_character_type = {"Character"};

void kp_lua_open_character(lua_State *L) {
  kp_lua_open_character_life(L);
  kp_lua_open_character_properties(L);
  kp_lua_open_character_control(L);
  kp_lua_open_character_state(L);
  kp_lua_open_nearest_bone(L);
  kp_lua_open_trial(L);
  kp_lua_open_level(L);
}
