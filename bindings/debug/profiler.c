// The core's profiler, for kipup.debug.profiler.
#include "base/profiler.h"

#include <string.h>

#include "debug/open.h"
#include "debug/stages.h"
#include "kipup/lua.h"

// Its address is the registry's key of a weak array that holds the world being timed.
static const char timed_key;

static kp_world *timed_world(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &timed_key);
  lua_rawgeti(L, -1, 1);
  kp_world *world = kp_lua_to_world(L, -1);
  lua_pop(L, 2);
  return world;
}

void kp_lua_begin_stage(lua_State *L, kp_stage stage) {
  const kp_world *world = timed_world(L);
  if (world) kp_stage_begin(world, stage);
}

void kp_lua_end_stage(lua_State *L, kp_stage stage) {
  const kp_world *world = timed_world(L);
  if (world) kp_stage_end(world, stage);
}

static kp_world *time_world(lua_State *L) {
  kp_lua_check_world(L, 1);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &timed_key);
  lua_pushvalue(L, 1);
  lua_rawseti(L, -2, 1);
  return kp_lua_check_world(L, 1);
}

static int start(lua_State *L) {
  kp_error error;
  kp_lua_check_status(L, kp_profiler_start(time_world(L), &error), &error);
  return 0;
}

static int stop(lua_State *L) {
  kp_world *world = kp_lua_to_world(L, 1);
  if (world) kp_profiler_stop(world);
  return 0;
}

static int begin_scripts(lua_State *L) {
  kp_stage_begin(time_world(L), KP_STAGE_SCRIPTS);
  return 0;
}

static int end_scripts(lua_State *L) {
  kp_stage_end(kp_lua_check_world(L, 1), KP_STAGE_SCRIPTS);
  return 0;
}

static int get_seconds(lua_State *L) {
  const kp_world *world = kp_lua_to_world(L, 1);
  lua_pushnumber(L, world ? kp_profiler_seconds(world) : 0);
  return 1;
}

static const kp_profiler_report *check_report(lua_State *L) {
  const kp_profiler_report *report = kp_profiler_read(kp_lua_check_world(L, 1));
  if (!report) kp_lua_raise(L, "the profiler is off");
  return report;
}

static int get_stage(lua_State *L) {
  int place = kp_lua_check_int(L, 2, "stage");
  if (place < 1 || place > KP_STAGE_COUNT) kp_lua_raise_value(L, 2, "stage", "a stage's number");
  kp_stage_time time = check_report(L)->stages[place - 1];
  lua_pushnumber(L, time.last);
  lua_pushnumber(L, time.worst);
  lua_pushnumber(L, time.total);
  lua_pushinteger(L, (lua_Integer)time.calls);
  return 4;
}

// Three doubles a span: its stage's number, its start and its length.
static int get_spans(lua_State *L) {
  const kp_profiler_report *report = check_report(L);
  double packed[KP_MAX_SPANS][3];
  for (int i = 0; i < report->span_count; i++) {
    const kp_span *span = &report->spans[i];
    memcpy(packed[i], (double[]){span->stage + 1, span->start, span->seconds}, sizeof packed[i]);
  }
  lua_pushlstring(L, (const char *)packed, report->span_count * sizeof packed[0]);
  return 1;
}

static void add_timed_world_holder(lua_State *L) {
  lua_createtable(L, 1, 0);
  lua_createtable(L, 0, 1);
  lua_pushliteral(L, "v");
  lua_setfield(L, -2, "__mode");
  lua_setmetatable(L, -2);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &timed_key);
}

static void add_stage_names(lua_State *L) {
  kp_lua_push_core(L, "stage_names");
  for (int stage = 0; stage < KP_STAGE_COUNT; stage++) {
    lua_pushstring(L, kp_stage_name(stage));
    lua_rawseti(L, -2, stage + 1);
  }
  lua_pop(L, 1);
}

void kp_lua_open_profiler(lua_State *L) {
  static const luaL_Reg services[] = {
      {"start_profiler", start},         {"stop_profiler", stop},
      {"begin_scripts", begin_scripts},  {"end_scripts", end_scripts},
      {"profiler_seconds", get_seconds}, {"stage_time", get_stage},
      {"profiler_spans", get_spans},     {0}};
  kp_lua_add_private(L, services);
  add_timed_world_holder(L);
  add_stage_names(L);
}
