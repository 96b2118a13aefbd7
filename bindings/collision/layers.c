#include "kipup/collision/layers.h"

#include "collision/body.h"
#include "collision/open.h"

static const char *layer_name(lua_State *L, const kp_lua_world *world, int layer) {
  return kp_world_layer_name(kp_lua_resolve(L, world), layer);
}

int kp_lua_check_layer(lua_State *L, int index, const kp_lua_world *world, const char *name) {
  const char *wanted = kp_lua_check_string(L, index, name);
  int found = kp_world_find_layer(kp_lua_resolve(L, world), wanted);
  if (found >= 0) return found;
  index = lua_absindex(L, index);
  lua_newtable(L);
  for (int layer = 0; layer_name(L, world, layer); layer++) {
    lua_pushstring(L, layer_name(L, world, layer));
    lua_pushboolean(L, true);
    lua_rawset(L, -3);
  }
  const char *hint = kp_lua_push_suggestion(L, index, lua_gettop(L));
  kp_lua_raise(L, "there is no layer %s%s", kp_lua_push_description(L, index),
               *hint ? hint : ": put a body in it, or call world:add_layer first");
}

static const kp_lua_world *world_at_1(lua_State *L) {
  return kp_lua_check(L, 1, &kp_lua_world_type, "the world");
}

static int add_layer(lua_State *L) {
  const char *name = kp_lua_check_string(L, 2, "name");
  kp_error error;
  kp_lua_check_status(L, kp_world_add_layer(kp_lua_check_world(L, 1), name, NULL, &error), &error);
  return 0;
}

static int list_layers(lua_State *L) {
  const kp_lua_world *world = world_at_1(L);
  lua_newtable(L);
  for (int layer = 0; layer_name(L, world, layer); layer++) {
    lua_pushstring(L, layer_name(L, world, layer));
    lua_rawseti(L, -2, layer + 1);
  }
  return 1;
}

static int set_layers_collide(lua_State *L) {
  int first = kp_lua_check_layer(L, 2, world_at_1(L), "first");
  int second = kp_lua_check_layer(L, 3, world_at_1(L), "second");
  bool collide = kp_lua_check_boolean(L, 4, "collide");
  kp_error error;
  kp_status status =
      kp_world_set_layers_collide(kp_lua_check_world(L, 1), first, second, collide, &error);
  kp_lua_check_status(L, status, &error);
  return 0;
}

static int layers_collide(lua_State *L) {
  int first = kp_lua_check_layer(L, 2, world_at_1(L), "first");
  int second = kp_lua_check_layer(L, 3, world_at_1(L), "second");
  lua_pushboolean(L, kp_world_colliding_layers(kp_lua_check_world(L, 1), first) >> second & 1);
  return 1;
}

void kp_lua_open_layers(lua_State *L) {
  static const luaL_Reg methods[] = {{"add_layer", add_layer},
                                     {"layers", list_layers},
                                     {"set_layers_collide", set_layers_collide},
                                     {"layers_collide", layers_collide},
                                     {0}};
  kp_lua_add_methods(L, &kp_lua_world_type, methods);
}
