#include "kipup/dynamics/forces.h"

#include "collision/body.h"
#include "dynamics/open.h"

typedef kp_status push_function(kp_world *, kp_body, kp_vec3, const kp_vec3 *, kp_error *);
typedef kp_status turn_function(kp_world *, kp_body, kp_vec3, kp_error *);

static int push_with(lua_State *L, push_function *push, const char *name) {
  kp_vec3 amount = kp_lua_check_vec3(L, 2, name);
  bool central = lua_isnoneornil(L, 3);
  kp_vec3 at = kp_lua_optional_vec3(L, 3, "at", amount);
  kp_world *world = NULL;
  kp_body body = kp_lua_check_body(L, 1, &world);
  kp_error error;
  kp_lua_check_status(L, push(world, body, amount, central ? NULL : &at, &error), &error);
  return 0;
}

static int turn_with(lua_State *L, turn_function *turn, const char *name) {
  kp_vec3 amount = kp_lua_check_vec3(L, 2, name);
  kp_world *world = NULL;
  kp_body body = kp_lua_check_body(L, 1, &world);
  kp_error error;
  kp_lua_check_status(L, turn(world, body, amount, &error), &error);
  return 0;
}

static int apply_force(lua_State *L) { return push_with(L, kp_body_apply_force, "force"); }
static int apply_impulse(lua_State *L) { return push_with(L, kp_body_apply_impulse, "impulse"); }
static int apply_torque(lua_State *L) { return turn_with(L, kp_body_apply_torque, "torque"); }

static int apply_angular_impulse(lua_State *L) {
  return turn_with(L, kp_body_apply_angular_impulse, "impulse");
}

static int wake(lua_State *L) {
  kp_world *world = NULL;
  kp_body body = kp_lua_check_body(L, 1, &world);
  kp_error error;
  kp_lua_check_status(L, kp_body_wake(world, body, &error), &error);
  return 0;
}

// The world is at 1.
static void read_layers(lua_State *L, int index, const char *name, void *field) {
  const kp_lua_world *world = lua_touserdata(L, 1);
  uint32_t *layers = field;
  if (!lua_istable(L, index)) {
    *layers = 1U << kp_lua_check_layer(L, index, world, name);
    return;
  }
  for (int i = 1; i <= 1000 && lua_geti(L, index, i) != LUA_TNIL; i++) {
    *layers |= 1U << kp_lua_check_layer(L, lua_gettop(L), world, name);
    lua_pop(L, 1);
  }
  if (*layers == 0) kp_lua_raise_value(L, index, name, "a layer's name, or a list of one or more");
}

static int explode(lua_State *L) {
  static const kp_lua_option options[] = {
      KP_LUA_REQUIRED(kp_explosion, position, kp_lua_read_vec3),
      KP_LUA_OPTION(kp_explosion, radius, kp_lua_read_float),
      KP_LUA_OPTION(kp_explosion, speed, kp_lua_read_float),
      KP_LUA_OPTION(kp_explosion, lift, kp_lua_read_float),
      KP_LUA_OPTION(kp_explosion, through_walls, kp_lua_read_boolean),
      KP_LUA_OPTION(kp_explosion, layers, read_layers),
      {0},
  };
  kp_explosion explosion = kp_explosion_defaults();
  kp_lua_check_world(L, 1);
  kp_lua_read_options(L, 2, options, &explosion);
  kp_error error;
  kp_lua_check_status(L, kp_world_explode(kp_lua_check_world(L, 1), &explosion, &error), &error);
  return 0;
}

void kp_lua_open_forces(lua_State *L) {
  static const luaL_Reg world_methods[] = {{"explode", explode}, {0}};
  static const luaL_Reg body_methods[] = {
      {"apply_force", apply_force},
      {"apply_torque", apply_torque},
      {"apply_impulse", apply_impulse},
      {"apply_angular_impulse", apply_angular_impulse},
      {"wake", wake},
      {0},
  };
  kp_lua_add_methods(L, &kp_lua_world_type, world_methods);
  kp_lua_add_methods(L, &kp_lua_body_type, body_methods);
}
