#include "character/character.h"

const kp_lua_type kp_lua_character_type = {"Character"};

void kp_lua_open_character(lua_State *L) { (void)L; }
