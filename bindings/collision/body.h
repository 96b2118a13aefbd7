// The Body type, for the bindings that take one, give one or add to it.
#ifndef KP_BINDINGS_BODY_H
#define KP_BINDINGS_BODY_H

#include "binding.h"

extern const kp_lua_type kp_lua_body_type;

// Pushes nil for no body. `owner` is the place of the world, or of any object in it.
static inline int kp_lua_push_body(lua_State *L, int owner, kp_body body) {
  return kp_lua_push_object(L, owner, &kp_lua_body_type, body.id);
}

// The handle of the body at `index`, which may be dead, and its open world. Call it after the
// other arguments have been read.
static inline kp_body kp_lua_check_body(lua_State *L, int index, kp_world **world) {
  const kp_lua_object *object = kp_lua_check(L, index, &kp_lua_body_type, "the body");
  *world = kp_lua_resolve(L, object->world);
  return (kp_body){object->id};
}

// Pushes the body's own actor, or else that of its character, or nil.
int kp_lua_push_actor_of(lua_State *L, int owner, kp_body body, kp_character character);

// Pushes the set of the bodies whose actor is the value at `index`, or nil. Returns its Lua type.
int kp_lua_push_bodies_of(lua_State *L, int index);

// The layer that the string at `index` names. An unknown name raises, with the nearest known one.
int kp_lua_check_layer(lua_State *L, int index, const kp_lua_world *world, const char *name);

#endif
