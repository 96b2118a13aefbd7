// A navmesh's links and areas, which Lua knows by their ids.
#include "navmesh/open.h"

static const char *const link_kinds[] = {"jump", "ladder", "teleport", NULL};

static void read_link_kind(lua_State *L, int index, const char *name, void *field) {
  *(kp_link_kind *)field =
      (kp_link_kind)(KP_LINK_JUMP + kp_lua_check_choice(L, index, name, link_kinds));
}

static void read_cost(lua_State *L, int index, const char *name, void *field) {
  *(float *)field = kp_lua_check_float(L, index, name);
  if (*(float *)field < 0) kp_lua_raise_value(L, index, name, "0 or more");
}

static uint32_t check_id(lua_State *L) {
  lua_Integer id = kp_lua_check_integer(L, 2, "id");
  if (id < 1 || id > UINT32_MAX)
    kp_lua_raise_value(L, 2, "id", "one that add_link or add_area gave");
  return (uint32_t)id;
}

static int add_link(lua_State *L) {
  static const kp_lua_option names[] = {KP_LUA_REQUIRED(kp_link, from, kp_lua_read_vec3),
                                        KP_LUA_REQUIRED(kp_link, to, kp_lua_read_vec3),
                                        KP_LUA_REQUIRED(kp_link, kind, read_link_kind),
                                        KP_LUA_OPTION(kp_link, cost, read_cost),
                                        KP_LUA_OPTION(kp_link, one_way, kp_lua_read_boolean),
                                        {0}};
  kp_link link = {.cost = -1};
  kp_lua_read_options(L, 2, names, &link);
  uint32_t id = 0;
  kp_error error;
  kp_lua_check_status(L, kp_navmesh_add_link(kp_lua_check_space(L, 1), &link, &id, &error), &error);
  lua_pushinteger(L, id);
  return 1;
}

static int get_link(lua_State *L) {
  uint32_t id = check_id(L);
  kp_lua_check(L, 1, &kp_lua_navmesh_type, "the navmesh");
  kp_link link;
  if (kp_navmesh_get_link(kp_lua_check_space(L, 1), id, &link, NULL) != KP_OK) {
    lua_pushnil(L);
    return 1;
  }
  lua_createtable(L, 0, 5);
  kp_lua_set_vector(L, "from", link.from);
  kp_lua_set_vector(L, "to", link.to);
  kp_lua_set_text(L, "kind", link_kinds[link.kind - KP_LINK_JUMP]);
  kp_lua_set_boolean(L, "one_way", link.one_way);
  if (link.cost < 0) return 1;
  kp_lua_set_number(L, "cost", link.cost);
  return 1;
}

static int remove_link(lua_State *L) {
  uint32_t id = check_id(L);
  kp_error error;
  kp_lua_check_status(L, kp_navmesh_remove_link(kp_lua_check_space(L, 1), id, &error), &error);
  return 0;
}

static int add_area(lua_State *L) {
  kp_area area = kp_lua_check_area(L, 2, "area");
  kp_area_volume volume = {kp_lua_check_obstacle(L, 3), area};
  if (volume.shape.door || volume.shape.open)
    kp_lua_raise(L, "an area is no door, and cannot be open");
  uint32_t id = 0;
  kp_error error;
  kp_lua_check_status(L, kp_navmesh_add_area(kp_lua_check_space(L, 1), &volume, &id, &error),
                      &error);
  lua_pushinteger(L, id);
  return 1;
}

static int remove_area(lua_State *L) {
  uint32_t id = check_id(L);
  kp_error error;
  kp_lua_check_status(L, kp_navmesh_remove_area(kp_lua_check_space(L, 1), id, &error), &error);
  return 0;
}

void kp_lua_open_marks(lua_State *L) {
  static const luaL_Reg methods[] = {{"add_link", add_link},       {"link", get_link},
                                     {"remove_link", remove_link}, {"add_area", add_area},
                                     {"remove_area", remove_area}, {0}};
  kp_lua_add_methods(L, &kp_lua_navmesh_type, methods);
}
