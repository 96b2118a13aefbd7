// What a saved game needs of joints and resting bodies that their properties do not show.
#include "base/error.h"
#include "collision/bodies.h"
#include "collision/body.h"
#include "dynamics/dynamics.h"
#include "dynamics/open.h"

enum { JOINT_NUMBERS = 28 };

// The order is part of the save format.
static void list_numbers(kp_joint_definition *joint, float *numbers[JOINT_NUMBERS]) {
  kp_motor *motor = &joint->motor;
  kp_vec3 *vectors[] = {&joint->frames[0].position, &joint->frames[1].position, &motor->speed};
  kp_quat *turns[] = {&joint->frames[0].rotation, &joint->frames[1].rotation, &motor->rotation};
  for (int i = 0; i < 3; i++, numbers += 7) {
    float *parts[] = {&vectors[i]->x, &vectors[i]->y, &vectors[i]->z, &turns[i]->x,
                      &turns[i]->y,   &turns[i]->z,   &turns[i]->w};
    memcpy(numbers, parts, sizeof parts);
  }
  float *rest[] = {&joint->cone,     &joint->lower,    &joint->upper, &joint->friction,
                   &motor->strength, &motor->response, &motor->length};
  memcpy(numbers, rest, sizeof rest);
}

static int joint_numbers(lua_State *L) {
  kp_joint_definition definition = kp_lua_describe_joint(L);
  float *numbers[JOINT_NUMBERS];
  list_numbers(&definition, numbers);
  lua_createtable(L, JOINT_NUMBERS, 0);
  for (int i = 0; i < JOINT_NUMBERS; i++) {
    lua_pushnumber(L, *numbers[i]);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

static int restore_joint(lua_State *L) {
  const kp_lua_world *world = kp_lua_check(L, 1, &kp_lua_world_type, "the world");
  kp_joint_definition definition = {.kind = kp_lua_check_choice(L, 2, "kind", kp_lua_joint_kinds)};
  for (int i = 0; i < 2; i++) {
    if (!lua_toboolean(L, 3 + i)) continue;
    definition.bodies[i].id = kp_lua_check_id(L, 3 + i, &kp_lua_body_type, world, "a joint's body");
  }
  kp_lua_check_table(L, 5, "a joint's numbers");
  definition.collide = lua_toboolean(L, 6);
  float *numbers[JOINT_NUMBERS];
  list_numbers(&definition, numbers);
  for (int i = 0; i < JOINT_NUMBERS; i++) {
    lua_geti(L, 5, i + 1);
    *numbers[i] = kp_lua_check_float(L, lua_gettop(L), "a joint's number");
    lua_pop(L, 1);
  }
  return kp_lua_create_joint(L, &definition);
}

static int list_rests(lua_State *L) {
  lua_settop(L, 1);
  lua_newtable(L);
  for (int slot = 0; slot < kp_slots_span(&kp_lua_check_world(L, 1)->collision->slots); slot++) {
    const kp_world *world = kp_lua_check_world(L, 1);
    const kp_body_record *record = kp_body_at(world, slot);
    if (!record->shape || !record->enabled) continue;
    kp_body_rest rest = kp_dynamics_get_rest(world, slot);
    if (!rest.asleep && kp_length_squared(rest.remainder) == 0) continue;
    kp_body body = kp_body_handle(world, slot);
    lua_createtable(L, 3, 0);
    kp_lua_push_body(L, 1, body);
    lua_rawseti(L, -2, 1);
    kp_lua_push_vec3(L, rest.remainder);
    lua_rawseti(L, -2, 2);
    lua_pushboolean(L, rest.asleep);
    lua_rawseti(L, -2, 3);
    lua_rawseti(L, 2, (lua_Integer)lua_rawlen(L, 2) + 1);
  }
  return 1;
}

static int set_rest(lua_State *L) {
  kp_body_rest rest = {kp_lua_check_vec3(L, 2, "remainder"), lua_toboolean(L, 3)};
  kp_world *world = NULL;
  kp_body body = kp_lua_check_body(L, 1, &world);
  kp_error error;
  int slot = 0;
  kp_lua_check_status(L, kp_check_range("remainder", kp_length(rest.remainder), 0, 1, &error),
                      &error);
  kp_lua_check_status(L, kp_body_resolve(world, body, &slot, &error), &error);
  kp_dynamics_set_rest(world, slot, rest);
  return 0;
}

void kp_lua_open_physics_saving(lua_State *L) {
  static const luaL_Reg functions[] = {{"joint_numbers", joint_numbers},
                                       {"restore_joint", restore_joint},
                                       {"list_rests", list_rests},
                                       {"set_rest", set_rest},
                                       {0}};
  kp_lua_add_private(L, functions);
}
