// world:bake_grid and world:bake_voxels.
#include "kipup/nav/bake.h"

#include "collision/body.h"
#include "nav/open.h"

void kp_lua_read_bake_layers(lua_State *L, int index, const char *name, void *field) {
  const kp_lua_world *world = kp_lua_check(L, 1, &kp_lua_world_type, "the world");
  uint32_t *layers = field;
  if (!lua_istable(L, index)) {
    *layers = 1U << kp_lua_check_layer(L, index, world, name);
    return;
  }
  for (int i = 1; i <= 1000 && lua_geti(L, index, i) != LUA_TNIL; i++) {
    *layers |= 1U << kp_lua_check_layer(L, lua_gettop(L), world, "each of layers");
    lua_pop(L, 1);
  }
  if (!*layers) kp_lua_raise(L, "%s must name at least one layer", name);
}

typedef kp_status cell_baker(kp_world *world, const kp_cell_bake *bake, kp_space **space,
                             kp_error *error);

static int bake_with(lua_State *L, const kp_lua_type *type, kp_lua_option own_option,
                     cell_baker *baker) {
  const kp_lua_option names[] = {
      KP_LUA_REQUIRED(kp_cell_bake, region, kp_lua_read_region),
      KP_LUA_OPTION(kp_cell_bake, cell, kp_lua_read_float),
      KP_LUA_OPTION(kp_cell_bake, layers, kp_lua_read_bake_layers),
      own_option,
      {0},
  };
  kp_cell_bake bake = kp_cell_bake_defaults();
  kp_lua_read_options(L, 2, names, &bake);
  kp_space **space = kp_lua_new_space(L, type);
  kp_error error;
  return kp_lua_push_made_space(L, baker(kp_lua_check_world(L, 1), &bake, space, &error), &error);
}

static int bake_grid(lua_State *L) {
  kp_lua_option step = KP_LUA_OPTION(kp_cell_bake, step, kp_lua_read_float);
  return bake_with(L, &kp_lua_grid_type, step, kp_world_bake_grid);
}

static int bake_voxels(lua_State *L) {
  kp_lua_option medium = KP_LUA_OPTION(kp_cell_bake, medium, kp_lua_read_medium);
  return bake_with(L, &kp_lua_voxels_type, medium, kp_world_bake_voxels);
}

void kp_lua_open_cell_baking(lua_State *L) {
  static const luaL_Reg methods[] = {{"bake_grid", bake_grid}, {"bake_voxels", bake_voxels}, {0}};
  kp_lua_add_methods(L, &kp_lua_world_type, methods);
}
