#include "kit/objects.h"

#include "base/slots.h"

const kp_lua_type kp_lua_world_type = {"World"};

static void push_owning_world(lua_State *L, int owner) {
  if (kp_lua_test(L, owner, &kp_lua_world_type)) {
    lua_pushvalue(L, owner);
  } else {
    lua_getiuservalue(L, owner, KP_LUA_OBJECT_WORLD);
  }
}

// The world's userdata of one type, by slot. A dead one stays until its slot is used again, so
// the table never outgrows the core's own.
static void push_known_objects(lua_State *L, int world, const kp_lua_type *type) {
  lua_getiuservalue(L, world, KP_LUA_WORLD_OBJECTS);
  if (lua_rawgetp(L, -1, type) == LUA_TNIL) {
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, -3, type);
  }
}

static uint32_t generation_of(uint64_t id) { return (uint32_t)(id >> 24) & 0xFFFFFF; }

int kp_lua_push_object(lua_State *L, int owner, const kp_lua_type *type, uint64_t id) {
  if (id == 0) {
    lua_pushnil(L);
    return 1;
  }
  luaL_checkstack(L, 10, NULL);
  push_owning_world(L, owner);
  int world = lua_gettop(L);
  push_known_objects(L, world, type);
  lua_rawgeti(L, -1, kp_id_index(id) + 1);
  const kp_lua_object *known = lua_touserdata(L, -1);
  if (!known || known->id != id) {
    // An old hit may name a dead handle, which must not displace the slot's present object.
    int is_newest = !known || generation_of(id) > generation_of(known->id);
    kp_lua_object *object = kp_lua_new(L, type, sizeof *object, KP_LUA_OBJECT_EXTRA);
    object->world = lua_touserdata(L, world);
    object->id = id;
    lua_pushvalue(L, world);
    lua_setiuservalue(L, -2, KP_LUA_OBJECT_WORLD);
    lua_pushvalue(L, -1);
    if (is_newest) lua_rawseti(L, world + 2, kp_id_index(id) + 1);
  }
  lua_replace(L, world);
  lua_settop(L, world);
  return 1;
}

uint64_t kp_lua_check_id(lua_State *L, int index, const kp_lua_type *type,
                         const kp_lua_world *world, const char *name) {
  const kp_lua_object *object = kp_lua_check(L, index, type, name);
  if (object->world != world) kp_lua_raise(L, "%s belongs to another world", name);
  return object->id;
}
