#include "kipup/character/trial.h"

#include <stdio.h>

#include "character/open.h"
#include "collision/body.h"
#include "nav/profile.h"

static void describe(const kp_world *world, const kp_trial_result *result, kp_error *error) {
  static const char *const codes[] = {"", "blocked", "no_ground", "other_floor"};
  static const char *const causes[] = {"", "is in the way", "the ground ends",
                                       "the goal is on another floor"};
  const char *name = "";
  if (result->outcome == KP_TRIAL_BLOCKED) {
    const kp_body_record *body =
        result->obstacle.id ? kp_body_at(world, kp_id_index(result->obstacle.id)) : NULL;
    name = body && body->character >= 0 ? "a character" : "something";
    if (body && body->name) name = body->name;
  }
  error->code = codes[result->outcome];
  (void)snprintf(error->message, sizeof error->message, "%s%s%s at (%.2f, %.2f, %.2f)", name,
                 *name ? " " : "", causes[result->outcome], result->position.x, result->position.y,
                 result->position.z);
}

static int run(lua_State *L, kp_world *world, const kp_trial *trial) {
  kp_trial_result result;
  kp_error error;
  kp_lua_check_status(L, kp_world_try_move(world, trial, &result, &error), &error);
  if (result.outcome == KP_TRIAL_ARRIVED) {
    lua_pushboolean(L, true);
    return 1;
  }
  describe(world, &result, &error);
  int count = kp_lua_push_failure(L, KP_FAILED, &error);
  count += kp_lua_push_vec3(L, result.position);
  return count + kp_lua_push_body(L, 1, result.obstacle);
}

static int try_in_world(lua_State *L) {
  static const kp_lua_option options[] = {KP_LUA_OPTION(kp_trial, profile, kp_lua_read_profile),
                                          KP_LUA_OPTION(kp_trial, flying, kp_lua_read_boolean),
                                          KP_LUA_OPTION(kp_trial, characters, kp_lua_read_boolean),
                                          {0}};
  kp_trial trial = {.profile = kp_profile_defaults()};
  trial.from = kp_lua_check_vec3(L, 2, "from");
  trial.to = kp_lua_check_vec3(L, 3, "to");
  kp_lua_read_options(L, 4, options, &trial);
  return run(L, kp_lua_check_world(L, 1), &trial);
}

static int try_as_character(lua_State *L) {
  static const kp_lua_option options[] = {KP_LUA_OPTION(kp_trial, from, kp_lua_read_vec3),
                                          KP_LUA_OPTION(kp_trial, characters, kp_lua_read_boolean),
                                          {0}};
  const kp_character_record *record = kp_lua_check_record(L, 1);
  kp_trial trial = {
      .profile = record->profile, .from = record->state.position, .flying = record->flying};
  trial.profile.height = record->state.height;
  trial.to = kp_lua_check_vec3(L, 2, "to");
  kp_lua_read_options(L, 3, options, &trial);
  kp_world *world = NULL;
  trial.ignore = kp_lua_check_character(L, 1, &world);
  return run(L, world, &trial);
}

void kp_lua_open_trial(lua_State *L) {
  static const luaL_Reg world_methods[] = {{"can_move", try_in_world}, {0}};
  static const luaL_Reg methods[] = {{"can_move", try_as_character}, {0}};
  kp_lua_add_methods(L, &kp_lua_world_type, world_methods);
  kp_lua_add_methods(L, &kp_lua_character_type, methods);
}
