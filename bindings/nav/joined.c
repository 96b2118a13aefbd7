// A joined space keeps the list of its parts' userdata as its extra value.
#include "kipup/nav/joined.h"

#include "nav/open.h"

const kp_lua_type kp_lua_joined_type = {"JoinedSpace"};

static int create(lua_State *L) {
  kp_lua_check_table(L, 1, "the parts");
  lua_settop(L, 1);
  kp_space **joined = kp_lua_new_space(L, &kp_lua_joined_type);
  lua_newtable(L);
  int count = 0;
  while (count <= KP_MAX_JOINED_PARTS && lua_geti(L, 1, count + 1) != LUA_TNIL)
    lua_rawseti(L, 3, ++count);
  lua_settop(L, 3);
  kp_space *parts[KP_MAX_JOINED_PARTS + 1];
  for (int i = 0; i < count; i++) {
    lua_rawgeti(L, 3, i + 1);
    parts[i] = kp_lua_check_space(L, 4);
    lua_pop(L, 1);
  }
  lua_setiuservalue(L, 2, KP_LUA_SPACE_EXTRA);
  kp_error error;
  kp_lua_check_status(L, kp_joined_create(parts, count, joined, &error), &error);
  return 1;
}

int kp_lua_push_part(lua_State *L, int joined, int part) {
  kp_lua_check(L, joined, &kp_lua_joined_type, "the space");
  if (lua_getiuservalue(L, joined, KP_LUA_SPACE_EXTRA) != LUA_TTABLE) return LUA_TNIL;
  int type = lua_rawgeti(L, -1, part + 1);
  lua_remove(L, -2);
  return type;
}

static int get_parts(lua_State *L) {
  lua_newtable(L);
  for (int part = 0; kp_lua_push_part(L, 1, part) != LUA_TNIL; part++) lua_rawseti(L, -2, part + 1);
  lua_pop(L, 1);
  return 1;
}

static void read_part(lua_State *L, int index, const char *name, void *field) {
  for (int part = 0; kp_lua_push_part(L, 1, part) != LUA_TNIL; part++) {
    bool found = lua_rawequal(L, -1, index);
    lua_pop(L, 1);
    if (!found) continue;
    *(int *)field = part;
    return;
  }
  kp_lua_raise_value(L, index, name, "one of the joined space's parts");
}

static int add_portal(lua_State *L) {
  enum { EXIT = 1 };
  static const kp_lua_option names[] = {
      KP_LUA_OPTION(kp_portal, exit, kp_lua_read_vec3),
      KP_LUA_REQUIRED(kp_portal, entry, kp_lua_read_vec3),
      KP_LUA_REQUIRED(kp_portal, from, read_part),
      KP_LUA_REQUIRED(kp_portal, to, read_part),
      KP_LUA_OPTION(kp_portal, width, kp_lua_read_float),
      KP_LUA_OPTION(kp_portal, height, kp_lua_read_float),
      KP_LUA_OPTION(kp_portal, needs, kp_lua_read_abilities),
      KP_LUA_OPTION(kp_portal, cost, kp_lua_read_float),
      KP_LUA_OPTION(kp_portal, one_way, kp_lua_read_boolean),
      KP_LUA_OPTION(kp_portal, stale, kp_lua_read_boolean),
      {0},
  };
  kp_portal portal = {0};
  if (!(kp_lua_read_options(L, 2, names, &portal) & EXIT)) portal.exit = portal.entry;
  uint32_t id;
  kp_error error;
  kp_lua_check_status(L, kp_joined_add_portal(kp_lua_check_space(L, 1), &portal, &id, &error),
                      &error);
  lua_pushinteger(L, id);
  return 1;
}

static uint32_t check_id(lua_State *L) {
  lua_Integer id = kp_lua_check_integer(L, 2, "id");
  if (id < 1 || id > UINT32_MAX) kp_lua_raise(L, "there is no portal %I", id);
  return (uint32_t)id;
}

static void set_flag(lua_State *L, const char *name, bool value) {
  kp_lua_set_boolean(L, name, value);
}

static int describe_portal(lua_State *L) {
  uint32_t id = check_id(L);
  kp_portal portal;
  kp_error error;
  kp_lua_check_status(L, kp_joined_get_portal(kp_lua_check_space(L, 1), id, &portal, &error),
                      &error);
  lua_newtable(L);
  kp_lua_push_part(L, 1, portal.from);
  lua_setfield(L, -2, "from");
  kp_lua_push_part(L, 1, portal.to);
  lua_setfield(L, -2, "to");
  kp_lua_set_vector(L, "entry", portal.entry);
  kp_lua_set_vector(L, "exit", portal.exit);
  kp_lua_push_abilities(L, portal.needs);
  lua_setfield(L, -2, "needs");
  kp_lua_set_number(L, "width", portal.width);
  kp_lua_set_number(L, "height", portal.height);
  kp_lua_set_number(L, "cost", portal.cost);
  set_flag(L, "one_way", portal.one_way);
  set_flag(L, "stale", portal.stale);
  return 1;
}

static int list_portals(lua_State *L) {
  lua_newtable(L);
  lua_Integer count = 0;
  for (uint32_t id = 0; (id = kp_joined_next_portal(kp_lua_check_space(L, 1), id));) {
    lua_pushinteger(L, id);
    lua_rawseti(L, -2, ++count);
  }
  return 1;
}

static int change_portal(lua_State *L, kp_status (*change)(kp_space *, uint32_t, kp_error *)) {
  uint32_t id = check_id(L);
  kp_error error;
  kp_lua_check_status(L, change(kp_lua_check_space(L, 1), id, &error), &error);
  return 0;
}

static int renew_portal(lua_State *L) { return change_portal(L, kp_joined_renew_portal); }
static int remove_portal(lua_State *L) { return change_portal(L, kp_joined_remove_portal); }

void kp_lua_open_joined(lua_State *L) {
  static const luaL_Reg api[] = {{"join_spaces", create}, {0}};
  static const luaL_Reg methods[] = {
      {"add_portal", add_portal},     {"portal", describe_portal},      {"portals", list_portals},
      {"renew_portal", renew_portal}, {"remove_portal", remove_portal}, {0}};
  static const kp_lua_property properties[] = {{"parts", get_parts, NULL}, {0}};
  kp_lua_add_api(L, api);
  kp_lua_define_space(L, &kp_lua_joined_type);
  kp_lua_add_methods(L, &kp_lua_joined_type, methods);
  kp_lua_add_properties(L, &kp_lua_joined_type, properties);
}
