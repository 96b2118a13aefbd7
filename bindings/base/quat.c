#include <stdio.h>

#include "base/open.h"
#include "base/vector.h"

static kp_quat self(lua_State *L) { return kp_lua_check_quat(L, 1, "the rotation"); }

static kp_quat other(lua_State *L) { return kp_lua_check_quat(L, 2, "the other rotation"); }

static int create(lua_State *L) {
  if (lua_gettop(L) == 1) return kp_lua_push_quat(L, self(L));
  kp_quat value;
  value.x = kp_lua_check_float(L, 1, "x");
  value.y = kp_lua_check_float(L, 2, "y");
  value.z = kp_lua_check_float(L, 3, "z");
  value.w = kp_lua_check_float(L, 4, "w");
  return kp_lua_push_quat(L, kp_lua_unit_quat(L, value, "x, y, z, w"));
}

static int look(lua_State *L) {
  kp_vec3 forward = kp_lua_check_vec3(L, 1, "forward");
  return kp_lua_push_quat(L, kp_quat_look(forward, kp_lua_optional_vec3(L, 2, "up", KP_UP)));
}

static int axis_angle(lua_State *L) {
  kp_vec3 axis = kp_lua_check_vec3(L, 1, "axis");
  return kp_lua_push_quat(L, kp_quat_axis_angle(axis, kp_lua_check_float(L, 2, "angle")));
}

static int between(lua_State *L) {
  kp_vec3 from = kp_lua_check_vec3(L, 1, "from");
  return kp_lua_push_quat(L, kp_quat_between(from, kp_lua_check_vec3(L, 2, "to")));
}

static int unpack(lua_State *L) {
  kp_quat rotation = self(L);
  lua_pushnumber(L, rotation.x);
  lua_pushnumber(L, rotation.y);
  lua_pushnumber(L, rotation.z);
  lua_pushnumber(L, rotation.w);
  return 4;
}

// The key tells which of the four components is wanted.
static int get_component(lua_State *L) {
  char letter = *lua_tostring(L, 2);
  unpack(L);
  lua_pop(L, letter == 'w' ? 0 : 'z' + 1 - letter);
  return 1;
}

static int get_forward(lua_State *L) { return kp_lua_push_vec3(L, kp_rotate(self(L), KP_FORWARD)); }
static int get_right(lua_State *L) { return kp_lua_push_vec3(L, kp_rotate(self(L), KP_RIGHT)); }
static int get_up(lua_State *L) { return kp_lua_push_vec3(L, kp_rotate(self(L), KP_UP)); }
static int inverse(lua_State *L) { return kp_lua_push_quat(L, kp_quat_inverse(self(L))); }

static int multiply(lua_State *L) {
  kp_quat rotation = self(L);
  const kp_lua_quat *first = kp_lua_test(L, 2, &kp_lua_quat_type);
  if (!first)
    return kp_lua_push_vec3(L, kp_rotate(rotation, kp_lua_check_vec3(L, 2, "the vector")));
  // A product that is built up tick after tick would otherwise drift from unit length.
  return kp_lua_push_quat(L, kp_lua_unit_quat(L, kp_quat_multiply(rotation, first->value), "it"));
}

// A quaternion and its negative are the same rotation.
static int equal(lua_State *L) {
  const kp_lua_quat *first = kp_lua_test(L, 1, &kp_lua_quat_type);
  const kp_lua_quat *second = kp_lua_test(L, 2, &kp_lua_quat_type);
  if (!first || !second) return 0;
  kp_quat a = first->value;
  kp_quat b = second->value;
  float sign = kp_quat_dot(a, b) < 0 ? -1 : 1;
  lua_pushboolean(L,
                  a.x == sign * b.x && a.y == sign * b.y && a.z == sign * b.z && a.w == sign * b.w);
  return 1;
}

static int to_string(lua_State *L) {
  kp_quat q = self(L);
  char text[80];
  snprintf(text, sizeof text, "quat(%g, %g, %g, %g)", q.x + 0.0, q.y + 0.0, q.z + 0.0, q.w + 0.0);
  lua_pushstring(L, text);
  return 1;
}

static int angle(lua_State *L) {
  lua_pushnumber(L, kp_quat_angle(self(L), other(L)));
  return 1;
}

static int slerp(lua_State *L) {
  float fraction = kp_lua_check_float(L, 3, "fraction");
  return kp_lua_push_quat(L, kp_quat_slerp(self(L), other(L), fraction));
}

static int rotate_towards(lua_State *L) {
  float max_angle = kp_lua_check_float(L, 3, "max_angle");
  if (max_angle < 0) kp_lua_raise_value(L, 3, "max_angle", "0 or more");
  return kp_lua_push_quat(L, kp_quat_rotate_towards(self(L), other(L), max_angle));
}

static const luaL_Reg constructors[] = {
    {"new", create}, {"look", look}, {"axis_angle", axis_angle}, {"between", between}, {0}};

static const luaL_Reg methods[] = {
    {"unpack", unpack},
    {"inverse", inverse},
    {"angle", angle},
    {"slerp", slerp},
    {"rotate_towards", rotate_towards},
    {0},
};

static const kp_lua_property properties[] = {
    {"x", get_component, NULL},     {"y", get_component, NULL},
    {"z", get_component, NULL},     {"w", get_component, NULL},
    {"forward", get_forward, NULL}, {"right", get_right, NULL},
    {"up", get_up, NULL},           {0},
};

void kp_lua_open_quat(lua_State *L) {
  static const luaL_Reg operators[] = {
      {"__mul", multiply}, {"__eq", equal}, {"__tostring", to_string}, {0}};
  kp_lua_add_methods(L, &kp_lua_quat_type, methods);
  kp_lua_add_properties(L, &kp_lua_quat_type, properties);
  kp_lua_add_metamethods(L, &kp_lua_quat_type, operators);
  kp_lua_push_core(L, "api");
  luaL_getsubtable(L, -1, "quat");
  kp_lua_add_functions(L, "kipup.quat.", constructors);
  kp_lua_push_quat(L, KP_IDENTITY);
  lua_setfield(L, -2, "identity");
  lua_pop(L, 2);
}
