// Setting the fields of the table on top of the stack.
#ifndef KP_BINDINGS_KIT_FIELDS_H
#define KP_BINDINGS_KIT_FIELDS_H

#include <lua.h>

#include "kit/arguments.h"

static inline void kp_lua_set_number(lua_State *L, const char *field, double number) {
  lua_pushnumber(L, number);
  lua_setfield(L, -2, field);
}

static inline void kp_lua_set_integer(lua_State *L, const char *field, lua_Integer integer) {
  lua_pushinteger(L, integer);
  lua_setfield(L, -2, field);
}

static inline void kp_lua_set_boolean(lua_State *L, const char *field, bool boolean) {
  lua_pushboolean(L, boolean);
  lua_setfield(L, -2, field);
}

// NULL sets nil.
static inline void kp_lua_set_text(lua_State *L, const char *field, const char *text) {
  lua_pushstring(L, text);
  lua_setfield(L, -2, field);
}

static inline void kp_lua_set_vector(lua_State *L, const char *field, kp_vec3 vector) {
  kp_lua_push_vec3(L, vector);
  lua_setfield(L, -2, field);
}

#endif
