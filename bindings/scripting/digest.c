// A digest of Lua data that is the same in every process. `next` gives no fixed order, so tables
// are walked a level at a time, and the entries of a level are summed.
#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/slots.h"
#include "scripting/parts.h"

// Stack places. LEVEL and NEXT map each table to the sum of the paths by which it was reached.
enum { SEEN = 1, LEVEL, NEXT };

// Room for this many saves most memories from growing the scratch tables.
#define USUAL_TABLES 8

static uint64_t fold(uint64_t hash, uint64_t value) { return KP_HASH_VALUE(hash, value); }

static uint64_t fold_number(lua_State *L, int index, uint64_t hash) {
  if (lua_isinteger(L, index)) return fold(hash, (uint64_t)lua_tointeger(L, index));
  double number = lua_tonumber(L, index);
  if (isnan(number)) return fold(hash + 1, 0); // Processors differ in the sign of a NaN.
  return KP_HASH_VALUE(hash + 2, number);
}

static uint64_t fold_string(lua_State *L, int index, uint64_t hash) {
  size_t size = 0;
  const char *text = lua_tolstring(L, index, &size);
  return kp_hash(hash, text, size);
}

// Notes a plain table for the next level. An object counts by its kind and its `id`, if any.
static uint64_t fold_table(lua_State *L, int index, uint64_t path) {
  if (luaL_getmetafield(L, index, "__name") != LUA_TNIL) {
    lua_pushliteral(L, "id");
    lua_rawget(L, index);
    return fold(fold_string(L, -2, path), (uint64_t)lua_tointeger(L, -1));
  }
  lua_pushvalue(L, index);
  if (lua_rawget(L, SEEN) != LUA_TNIL) return fold(path, (uint64_t)lua_tointeger(L, -1));
  lua_pushvalue(L, index);
  lua_rawget(L, NEXT);
  uint64_t paths = (uint64_t)lua_tointeger(L, -1) + path;
  lua_pushvalue(L, index);
  lua_pushinteger(L, (lua_Integer)paths);
  lua_rawset(L, NEXT);
  return path;
}

static uint64_t fold_value(lua_State *L, int index, uint64_t hash) {
  int type = lua_type(L, index);
  hash += (uint64_t)type;
  if (type == LUA_TNUMBER) return fold_number(L, index, hash);
  if (type == LUA_TSTRING) return fold_string(L, index, hash);
  if (type == LUA_TTABLE) return fold_table(L, index, hash);
  const kp_lua_vec3 *vector = kp_lua_test(L, index, &kp_lua_vec3_type);
  if (vector) return KP_HASH_VALUE(hash, vector->value);
  const kp_lua_quat *rotation = kp_lua_test(L, index, &kp_lua_quat_type);
  if (rotation) return KP_HASH_VALUE(hash, rotation->value);
  return fold(hash, (uint64_t)lua_toboolean(L, index));
}

static uint64_t sum_entries(lua_State *L, int table, uint64_t path) {
  uint64_t sum = 0;
  int key = lua_gettop(L) + 1;
  for (lua_pushnil(L); lua_next(L, table); lua_settop(L, key)) {
    sum += fold_value(L, key + 1, fold_value(L, key, path));
  }
  return sum;
}

// Moves the tables of NEXT to LEVEL and to SEEN, and tells whether there were any. LEVEL is empty.
static bool descend(lua_State *L) {
  bool any = false;
  for (lua_pushnil(L); lua_next(L, NEXT); any = true) {
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
    lua_rawset(L, SEEN);
  }
  lua_pushvalue(L, LEVEL);
  lua_copy(L, NEXT, LEVEL);
  lua_replace(L, NEXT);
  return any;
}

// digest(...) gives an integer.
static int digest(lua_State *L) {
  int count = lua_gettop(L);
  bool has_tables = false;
  for (int index = 1; index <= count; index++) has_tables |= lua_istable(L, index);
  if (has_tables) {
    lua_createtable(L, 0, USUAL_TABLES);
    lua_createtable(L, 0, USUAL_TABLES);
    lua_createtable(L, 0, USUAL_TABLES);
  }
  lua_settop(L, count + NEXT);
  lua_rotate(L, 1, NEXT);
  uint64_t hash = 0;
  for (int index = NEXT + 1; index <= NEXT + count; index++) {
    hash = fold_value(L, index, hash);
    lua_settop(L, NEXT + count);
  }
  lua_settop(L, NEXT);
  while (has_tables && descend(L)) {
    for (lua_pushnil(L); lua_next(L, LEVEL); lua_pop(L, 1)) {
      hash += sum_entries(L, NEXT + 1, (uint64_t)lua_tointeger(L, -1));
      lua_pushvalue(L, -2);
      lua_pushnil(L);
      lua_rawset(L, LEVEL);
    }
  }
  lua_pushinteger(L, (lua_Integer)hash);
  return 1;
}

// rank(userdata) orders the objects of a world by slot, the same in every process. Others give 0.
static int rank(lua_State *L) {
  bool is_object = lua_type(L, 1) == LUA_TUSERDATA && lua_rawlen(L, 1) == sizeof(kp_lua_object) &&
                   lua_getiuservalue(L, 1, KP_LUA_OBJECT_WORLD) == LUA_TUSERDATA &&
                   kp_lua_test(L, -1, &kp_lua_world_type);
  const kp_lua_object *object = is_object ? lua_touserdata(L, 1) : NULL;
  uint64_t kind = object ? kp_hash(0, object->type->name, strlen(object->type->name)) >> 40 : 0;
  lua_pushinteger(L, object ? (lua_Integer)(kind << 32 | (uint64_t)kp_id_index(object->id)) : 0);
  return 1;
}

void kp_lua_open_digest(lua_State *L) {
  static const luaL_Reg functions[] = {{"digest", digest}, {"rank", rank}, {0}};
  kp_lua_add_private(L, functions);
}
