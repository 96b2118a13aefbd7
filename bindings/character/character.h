// The Character type, for the bindings that take one, give one or add to it.
#ifndef KP_BINDINGS_CHARACTER_H
#define KP_BINDINGS_CHARACTER_H

#include "binding.h"

extern const kp_lua_type kp_lua_character_type;

// Pushes nil for no character. `owner` is the place of the world, or of any object in it.
static inline int kp_lua_push_character(lua_State *L, int owner, kp_character character) {
  return kp_lua_push_object(L, owner, &kp_lua_character_type, character.id);
}

// The handle of the character at `index`, which may be dead, and its open world. Call it after the
// other arguments have been read.
static inline kp_character kp_lua_check_character(lua_State *L, int index, kp_world **world) {
  const kp_lua_object *object = kp_lua_check(L, index, &kp_lua_character_type, "the character");
  *world = kp_lua_resolve(L, object->world);
  return (kp_character){object->id};
}

#endif
