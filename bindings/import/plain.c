#include "plain.h"

#include <lauxlib.h>
#include <string.h>

#define MAX_DEPTH 32

enum tag { TAG_FALSE, TAG_TRUE, TAG_INTEGER, TAG_FLOAT, TAG_STRING, TAG_TABLE, TAG_END };

typedef struct cursor {
  const char *next;
  size_t left;
} cursor;

static void write_tagged(FILE *output, enum tag tag, const void *bytes, size_t size) {
  (void)fputc(tag, output);
  if (size) (void)fwrite(bytes, 1, size, output);
}

static void write_value(lua_State *L, int index, FILE *output, int depth);

static void write_table(lua_State *L, int index, FILE *output, int depth) {
  if (depth == MAX_DEPTH) luaL_error(L, "its data is nested more than %d deep", MAX_DEPTH);
  luaL_checkstack(L, 2, NULL);
  write_tagged(output, TAG_TABLE, NULL, 0);
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    write_value(L, lua_gettop(L) - 1, output, depth + 1);
    write_value(L, lua_gettop(L), output, depth + 1);
  }
  write_tagged(output, TAG_END, NULL, 0);
}

static void write_value(lua_State *L, int index, FILE *output, int depth) {
  int type = lua_type(L, index);
  if (type == LUA_TBOOLEAN) {
    write_tagged(output, lua_toboolean(L, index) ? TAG_TRUE : TAG_FALSE, NULL, 0);
  } else if (lua_isinteger(L, index)) {
    lua_Integer integer = lua_tointeger(L, index);
    write_tagged(output, TAG_INTEGER, &integer, sizeof integer);
  } else if (type == LUA_TNUMBER) {
    lua_Number number = lua_tonumber(L, index);
    write_tagged(output, TAG_FLOAT, &number, sizeof number);
  } else if (type == LUA_TSTRING) {
    size_t size = 0;
    const char *text = lua_tolstring(L, index, &size);
    write_tagged(output, TAG_STRING, &size, sizeof size);
    (void)fwrite(text, 1, size, output);
  } else if (type == LUA_TTABLE) {
    write_table(L, index, output, depth);
  } else {
    luaL_error(L, "a %s is not plain data", lua_typename(L, type));
  }
}

void kp_plain_write(lua_State *L, FILE *output) { write_value(L, lua_gettop(L), output, 0); }

static bool take(cursor *input, void *bytes, size_t size) {
  if (input->left < size) return false;
  if (bytes) memcpy(bytes, input->next, size);
  input->next += size;
  input->left -= size;
  return true;
}

static bool read_string(lua_State *L, cursor *input) {
  size_t size = 0;
  if (!take(input, &size, sizeof size) || size > input->left) return false;
  lua_pushlstring(L, input->next, size);
  return take(input, NULL, size);
}

static bool read_value(lua_State *L, cursor *input, int depth);

static bool read_table(lua_State *L, cursor *input, int depth) {
  if (depth == MAX_DEPTH || !lua_checkstack(L, 3)) return false;
  lua_newtable(L);
  while (input->left && *input->next != TAG_END) {
    if (!read_value(L, input, depth + 1)) return false;
    if (!lua_rawequal(L, -1, -1) || !read_value(L, input, depth + 1))
      return false; // NaN is no key.
    lua_rawset(L, -3);
  }
  return take(input, NULL, 1);
}

static bool read_value(lua_State *L, cursor *input, int depth) {
  char tag = 0;
  lua_Integer integer = 0;
  lua_Number number = 0;
  if (!take(input, &tag, 1)) return false;
  if (tag == TAG_STRING) return read_string(L, input);
  if (tag == TAG_TABLE) return read_table(L, input, depth);
  if (tag == TAG_FALSE || tag == TAG_TRUE) {
    lua_pushboolean(L, tag == TAG_TRUE);
  } else if (tag == TAG_INTEGER && take(input, &integer, sizeof integer)) {
    lua_pushinteger(L, integer);
  } else if (tag == TAG_FLOAT && take(input, &number, sizeof number)) {
    lua_pushnumber(L, number);
  } else {
    return false;
  }
  return true;
}

bool kp_plain_read(lua_State *L, const char *bytes, size_t size) {
  int top = lua_gettop(L);
  cursor input = {bytes, size};
  if (read_value(L, &input, 0) && input.left == 0) return true;
  lua_settop(L, top);
  return false;
}
