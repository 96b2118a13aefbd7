// Limits and motors, which add_joint and a joint's properties both take. Scripts never see a
// joint's frames, so a ball's motor is given in the space of its first body.
#include "base/elementary.h"
#include "base/vector.h"
#include "dynamics/open.h"

const char *const kp_lua_joint_kinds[] = {"ball", "hinge", "weld", "distance", NULL};

void kp_lua_check_joint_has(lua_State *L, kp_joint_kind kind, bool allowed, const char *name) {
  if (!allowed) kp_lua_raise(L, "a %s joint has no %s", kp_lua_joint_kinds[kind], name);
}

static bool is_false(lua_State *L, int index) {
  return lua_isboolean(L, index) && !lua_toboolean(L, index);
}

void kp_lua_read_joint_limits(lua_State *L, int index, kp_joint_definition *definition) {
  kp_lua_check_joint_has(L, definition->kind, definition->kind != KP_JOINT_WELD, "limits");
  bool lengths = definition->kind == KP_JOINT_DISTANCE;
  if (is_false(L, index)) {
    definition->lower = lengths ? 0 : -KP_PI;
    definition->upper = lengths ? KP_MAX_MAGNITUDE : KP_PI;
    return;
  }
  if (!lua_istable(L, index) || luaL_len(L, index) != 2) {
    kp_lua_raise_value(L, index, "limits", "{ lower, upper } or false");
  }
  lua_geti(L, index, 1);
  definition->lower = kp_lua_check_float(L, lua_gettop(L), "limits[1]");
  lua_geti(L, index, 2);
  definition->upper = kp_lua_check_float(L, lua_gettop(L), "limits[2]");
}

static void read_angle(lua_State *L, int index, const char *name, void *field) {
  *(kp_quat *)field = kp_quat_axis_angle(KP_RIGHT, kp_lua_check_float(L, index, name));
}

// The target comes first in each of these, and the speed second.
#define MOTOR_OPTIONS(target, speed_reader)                                                        \
  {                                                                                                \
    target, KP_LUA_OPTION(kp_motor, speed, speed_reader),                                          \
        KP_LUA_OPTION(kp_motor, response, kp_lua_read_float),                                      \
        KP_LUA_REQUIRED(kp_motor, strength, kp_lua_read_float), {0},                               \
  }
#define ANGLE_OPTION                                                                               \
  { "angle", read_angle, offsetof(kp_motor, rotation), false }

static const kp_lua_option motor_options[][5] = {
    [KP_JOINT_BALL] =
        MOTOR_OPTIONS(KP_LUA_OPTION(kp_motor, rotation, kp_lua_read_quat), kp_lua_read_vec3),
    [KP_JOINT_HINGE] = MOTOR_OPTIONS(ANGLE_OPTION, kp_lua_read_float),
    [KP_JOINT_DISTANCE] =
        MOTOR_OPTIONS(KP_LUA_OPTION(kp_motor, length, kp_lua_read_float), kp_lua_read_float),
};

void kp_lua_read_joint_motor(lua_State *L, int index, kp_joint_definition *definition) {
  kp_motor *motor = &definition->motor;
  kp_lua_check_joint_has(L, definition->kind, definition->kind != KP_JOINT_WELD, "motor");
  *motor = kp_joint_defaults(definition->kind).motor;
  if (is_false(L, index) || lua_isnil(L, index)) return;
  if (!lua_istable(L, index)) kp_lua_raise_value(L, index, "motor", "a table or false");
  bool aimed = kp_lua_read_options(L, index, motor_options[definition->kind], motor) & 1;
  if (!aimed) motor->response = 0;
  if (definition->kind != KP_JOINT_BALL) return;
  kp_quat frame = definition->frames[0].rotation;
  motor->rotation = kp_quat_normalized(
      kp_quat_multiply(kp_quat_inverse(frame), kp_quat_multiply(motor->rotation, frame)));
  motor->speed = kp_unrotate(frame, motor->speed);
}

static void set_target(lua_State *L, const kp_joint_definition *definition) {
  kp_quat turn = definition->motor.rotation;
  kp_quat frame = definition->frames[0].rotation;
  kp_lua_set_number(L, "response", definition->motor.response);
  if (definition->kind == KP_JOINT_BALL) {
    kp_lua_push_quat(L, kp_quat_multiply(frame, kp_quat_multiply(turn, kp_quat_inverse(frame))));
    lua_setfield(L, -2, "rotation");
  } else if (definition->kind == KP_JOINT_HINGE) {
    kp_lua_set_number(L, "angle", 2 * kp_atan2f(turn.x, turn.w));
  } else {
    kp_lua_set_number(L, "length", definition->motor.length);
  }
}

int kp_lua_push_joint_motor(lua_State *L, const kp_joint_definition *definition) {
  const kp_motor *motor = &definition->motor;
  if (motor->strength == 0) {
    lua_pushboolean(L, false);
    return 1;
  }
  lua_createtable(L, 0, 4);
  kp_lua_set_number(L, "strength", motor->strength);
  if (motor->response > 0) set_target(L, definition);
  if (definition->kind == KP_JOINT_BALL) {
    kp_lua_set_vector(L, "speed", kp_rotate(definition->frames[0].rotation, motor->speed));
  } else {
    kp_lua_set_number(L, "speed", motor->speed.x);
  }
  return 1;
}
