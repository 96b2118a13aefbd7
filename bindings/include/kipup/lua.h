// The Lua library, for hosts that link it.
#ifndef KIPUP_LUA_H
#define KIPUP_LUA_H

#include <stddef.h>

#include "kipup/base/export.h"
#include "kipup/base/handles.h"

struct lua_State;

// One Lua module, compiled into the program. An array of them ends with a NULL name.
typedef struct kp_lua_source {
  const char *name; // As given to require.
  const char *file; // As shown in tracebacks, after an "@".
  const char *text;
  size_t size;
} kp_lua_source;

// Opens the library and returns the `kipup` table: pass it to luaL_requiref.
KP_API int luaopen_kipup(struct lua_State *L);

// Lets `require "kipup.testing"` come before any `require "kipup"`.
KP_API int luaopen_kipup_testing(struct lua_State *L);

// Lets require find each of the sources, which must outlive the state, and pushes an array of
// their names. Each runs once in a state, even if package.loaded is cleared.
KP_API void kp_lua_preload(struct lua_State *L, const kp_lua_source *sources);

// The core's world behind a Lua world; NULL if it is closed or the value is something else.
// Lua owns it, and any Lua call may close it.
KP_API kp_world *kp_lua_to_world(struct lua_State *L, int index);

#endif
