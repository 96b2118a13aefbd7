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

// The layer that the string at `index` names. An unknown name raises, with the nearest known one.
int kp_lua_check_layer(lua_State *L, int index, const kp_lua_world *world, const char *name);

#endif
