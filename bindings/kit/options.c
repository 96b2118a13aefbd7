#include "kit/options.h"

#include <string.h>

#include "kit/arguments.h"
#include "kit/errors.h"

enum { MOST_OPTIONS = 32, MOST_PROXY_KEYS = 1000 };

static _Noreturn void raise_unknown(lua_State *L, int key, const kp_lua_option *options) {
  key = lua_absindex(L, key);
  const char *wrong = kp_lua_push_description(L, key);
  lua_newtable(L);
  int names = lua_gettop(L);
  lua_pushliteral(L, "");
  for (const kp_lua_option *option = options; option->name; option++) {
    lua_pushboolean(L, true);
    lua_setfield(L, names, option->name);
    lua_pushfstring(L, "%s%s", option == options ? "" : ", ", option->name);
    lua_concat(L, 2);
  }
  const char *all = lua_tostring(L, -1);
  const char *hint = kp_lua_push_suggestion(L, key, names);
  if (*hint) kp_lua_raise(L, "unknown option %s%s", wrong, hint);
  kp_lua_raise(L, "unknown option %s (the options are %s)", wrong, all);
}

static int find_option(lua_State *L, int key, const kp_lua_option *options) {
  const char *name = lua_type(L, key) == LUA_TSTRING ? lua_tostring(L, key) : "";
  for (int place = 0; options[place].name; place++) {
    if (*name == *options[place].name && strcmp(name, options[place].name) == 0) return place;
  }
  raise_unknown(L, key, options);
}

// Leaves each value on the stack, and notes where.
static uint32_t gather(lua_State *L, int table, const kp_lua_option *options, int *places) {
  uint32_t given = 0;
  lua_pushnil(L);
  while (lua_next(L, table)) {
    int option = find_option(L, -2, options);
    if (given >> option & 1) raise_unknown(L, -2, options); // A twin with a zero byte in it.
    given |= 1U << option;
    places[option] = lua_gettop(L);
    lua_pushvalue(L, -2);
  }
  return given;
}

static void check_proxy_keys(lua_State *L, int table, const kp_lua_option *options) {
  if (luaL_getmetafield(L, table, "__pairs") == LUA_TNIL) return;
  lua_pushvalue(L, table);
  lua_call(L, 1, 3);
  for (int count = 0; count < MOST_PROXY_KEYS; count++) {
    lua_pushvalue(L, -3);
    lua_pushvalue(L, -3);
    lua_rotate(L, -3, -1);
    lua_call(L, 2, 1);
    if (lua_isnil(L, -1)) break;
    find_option(L, -1, options);
  }
  lua_pop(L, 3);
}

// A read-only view, such as a behaviour's tuning, keeps its values behind its metatable.
static uint32_t gather_inherited(lua_State *L, int table, const kp_lua_option *options,
                                 int *places) {
  uint32_t given = 0;
  check_proxy_keys(L, table, options);
  for (int option = 0; options[option].name; option++) {
    if (lua_getfield(L, table, options[option].name) == LUA_TNIL) continue;
    given |= 1U << option;
    places[option] = lua_gettop(L);
  }
  return given;
}

uint32_t kp_lua_read_options(lua_State *L, int index, const kp_lua_option *options, void *target) {
  int places[MOST_OPTIONS];
  uint32_t given = 0;
  if (lua_istable(L, index)) {
    index = lua_absindex(L, index);
    luaL_checkstack(L, 3 * MOST_OPTIONS + LUA_MINSTACK, NULL);
    given = gather(L, index, options, places);
    if (lua_getmetatable(L, index)) given |= gather_inherited(L, index, options, places);
  } else if (!lua_isnoneornil(L, index)) {
    kp_lua_raise_value(L, index, "the options", "a table");
  }
  for (int place = 0; options[place].name; place++) {
    const kp_lua_option *option = &options[place];
    if (given >> place & 1) {
      option->read(L, places[place], option->name, (char *)target + option->offset);
    } else if (option->required) {
      kp_lua_raise(L, "the option \"%s\" is required", option->name);
    }
  }
  return given;
}

void kp_lua_read_float(lua_State *L, int index, const char *name, void *field) {
  *(float *)field = kp_lua_check_float(L, index, name);
}

void kp_lua_read_double(lua_State *L, int index, const char *name, void *field) {
  *(double *)field = kp_lua_check_double(L, index, name);
}

void kp_lua_read_int(lua_State *L, int index, const char *name, void *field) {
  *(int *)field = kp_lua_check_int(L, index, name);
}

void kp_lua_read_uint64(lua_State *L, int index, const char *name, void *field) {
  *(uint64_t *)field = (uint64_t)kp_lua_check_integer(L, index, name);
}

void kp_lua_read_boolean(lua_State *L, int index, const char *name, void *field) {
  *(bool *)field = kp_lua_check_boolean(L, index, name);
}

void kp_lua_read_string(lua_State *L, int index, const char *name, void *field) {
  *(const char **)field = kp_lua_check_string(L, index, name);
}

void kp_lua_read_vec3(lua_State *L, int index, const char *name, void *field) {
  *(kp_vec3 *)field = kp_lua_check_vec3(L, index, name);
}

void kp_lua_read_quat(lua_State *L, int index, const char *name, void *field) {
  *(kp_quat *)field = kp_lua_check_quat(L, index, name);
}

void kp_lua_read_place(lua_State *L, int index, const char *name, void *field) {
  (void)L;
  (void)name;
  *(int *)field = index;
}
