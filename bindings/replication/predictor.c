#include "kipup/replication/prediction.h"
#include "replication/open.h"

static const kp_lua_type type = {"Predictor"};

static int create(lua_State *L) {
  kp_lua_owner *owner = kp_lua_new_owner(L, &type, 1);
  kp_character character = {kp_lua_check_id(L, 2, &kp_lua_character_type, owner->world, "it")};
  kp_predictor *predictor = NULL;
  kp_error error;
  kp_lua_check_status(L, kp_predictor_create(character, &predictor, &error), &error);
  owner->object = predictor;
  return 1;
}

static int free_predictor(lua_State *L) {
  kp_predictor_destroy(kp_lua_disown(L, &type));
  return 0;
}

static int run(lua_State *L, void (*stage)(kp_predictor *, kp_world *)) {
  kp_world *world = NULL;
  kp_predictor *predictor = kp_lua_check_owned(L, 1, &type, &world);
  stage(predictor, world);
  return 0;
}

static int begin_tick(lua_State *L) { return run(L, kp_predictor_begin); }

static int end_tick(lua_State *L) { return run(L, kp_predictor_end); }

static int record(lua_State *L) {
  uint32_t sequence = (uint32_t)kp_lua_check_integer(L, 2, "sequence");
  kp_world *world = NULL;
  kp_predictor *predictor = kp_lua_check_owned(L, 1, &type, &world);
  kp_predictor_record(predictor, world, sequence);
  return 0;
}

static int correct(lua_State *L) {
  uint32_t sequence = (uint32_t)kp_lua_check_integer(L, 2, "sequence");
  size_t size = 0;
  const uint8_t *bytes = (const uint8_t *)kp_lua_check_bytes(L, 3, "state", &size);
  kp_world *world = NULL;
  kp_predictor *predictor = kp_lua_check_owned(L, 1, &type, &world);
  bool corrected = false;
  kp_error error;
  kp_status status =
      kp_predictor_correct(predictor, world, sequence, bytes, size, &corrected, &error);
  if (status != KP_OK) return kp_lua_push_failure(L, status, &error);
  lua_pushboolean(L, corrected);
  return 1;
}

static int write_state(lua_State *L) {
  kp_world *world = NULL;
  kp_character character = kp_lua_check_character(L, 1, &world);
  kp_packet packet;
  kp_error error;
  return kp_lua_push_packet(L, kp_character_write_state(world, character, &packet, &error), &packet,
                            &error);
}

static int hold(lua_State *L) {
  bool held = kp_lua_check_boolean(L, 2, "held");
  kp_world *world = NULL;
  kp_character character = kp_lua_check_character(L, 1, &world);
  kp_error error;
  return kp_lua_push_outcome(L, kp_character_hold(world, character, held, &error), &error);
}

static int catch_up(lua_State *L) {
  kp_world *world = NULL;
  kp_character character = kp_lua_check_character(L, 1, &world);
  kp_error error;
  return kp_lua_push_outcome(L, kp_character_catch_up(world, character, &error), &error);
}

void kp_lua_open_predictor(lua_State *L) {
  static const luaL_Reg functions[] = {{"new_predictor", create},
                                       {"write_character_state", write_state},
                                       {"hold_character", hold},
                                       {"catch_up", catch_up},
                                       {0}};
  static const luaL_Reg methods[] = {{"begin_tick", begin_tick},
                                     {"end_tick", end_tick},
                                     {"record", record},
                                     {"correct", correct},
                                     {0}};
  kp_lua_add_private(L, functions);
  kp_lua_define_owner(L, &type, methods, free_predictor);
}
