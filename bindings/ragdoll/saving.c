// A ragdoll's state as plain data. One list of fields serves both ways.
#include <string.h>

#include "collision/lists.h"
#include "ragdoll/open.h"
#include "ragdoll/posing.h"
#include "ragdoll/restore.h"

#define FIELD(name, path, reader)                                                                  \
  { name, reader, offsetof(kp_saved_ragdoll, record.path), true }
#define PLAYBACK(name, path, reader)                                                               \
  { name, reader, offsetof(kp_playback, path), true }

static void read_bits(lua_State *L, int index, const char *name, void *field) {
  *(uint64_t *)field = (uint64_t)kp_lua_check_integer(L, index, name);
}

// Valid for as long as Lua holds the string.
static const void *check_packed(lua_State *L, int index, const char *name, size_t size) {
  size_t found = 0;
  const char *bytes = kp_lua_check_bytes(L, index, name, &found);
  if (found != size) kp_lua_raise(L, "%s must be %d bytes long", name, (int)size);
  return bytes;
}

static void read_mask(lua_State *L, int index, const char *name, void *field) {
  memcpy(field, check_packed(L, index, name, sizeof(kp_bone_mask)), sizeof(kp_bone_mask));
}

static const kp_lua_option STATE[] = {
    {"mode", kp_lua_read_int, offsetof(kp_saved_ragdoll, mode), true},
    FIELD("pace", gait.speed, kp_lua_read_float),
    FIELD("phase", gait.phase, kp_lua_read_float),
    FIELD("idle_time", gait.idle_time, kp_lua_read_float),
    FIELD("crouch", gait.crouch, kp_lua_read_float),
    FIELD("level_only", settings.level_only, kp_lua_read_boolean),
    FIELD("self_collision", settings.self_collision, kp_lua_read_boolean),
    FIELD("driven", settings.driven, kp_lua_read_boolean),
    FIELD("resting", resting, kp_lua_read_boolean),
    FIELD("simulated", simulated, read_bits),
    FIELD("returning", returning, read_bits),
    FIELD("flinching", flinching, read_bits),
    FIELD("flinch_strength", flinch_strength, kp_lua_read_float),
    FIELD("flinch_left", flinch_left, kp_lua_read_float),
    FIELD("limp_tick", limp_tick, read_bits),
    {"motion", kp_lua_read_clip, offsetof(kp_saved_ragdoll, record.rise.motion), false},
    FIELD("from", rise.from, kp_lua_read_float),
    FIELD("speed", rise.speed, kp_lua_read_float),
    FIELD("blend", rise.blend, kp_lua_read_float),
    FIELD("crawl", rise.crawl, kp_lua_read_float),
    FIELD("duration", rise.duration, kp_lua_read_float),
    FIELD("normal", rise.normal, kp_lua_read_vec3),
    FIELD("gap", rise.gap, kp_lua_read_vec3),
    FIELD("sunk", rise.sunk, kp_lua_read_float),
    FIELD("ticks", rise.ticks, kp_lua_read_int),
    {"shift", kp_lua_read_vec3, offsetof(kp_saved_ragdoll, record.rise.shift), false},
    {0},
};

static const kp_lua_option PLAYING[] = {
    PLAYBACK("clip", clip, kp_lua_read_clip),
    PLAYBACK("layer", play.layer, kp_lua_read_int),
    PLAYBACK("speed", play.speed, kp_lua_read_float),
    PLAYBACK("weight", play.weight, kp_lua_read_float),
    PLAYBACK("fade_in", play.fade_in, kp_lua_read_float),
    PLAYBACK("fade_out", play.fade_out, kp_lua_read_float),
    PLAYBACK("loop", play.loop, kp_lua_read_boolean),
    PLAYBACK("hold", play.hold, kp_lua_read_boolean),
    PLAYBACK("root_move", play.root_move, kp_lua_read_boolean),
    PLAYBACK("root_turn", play.root_turn, kp_lua_read_boolean),
    PLAYBACK("mask", play.mask, read_mask),
    PLAYBACK("time", time, kp_lua_read_float),
    PLAYBACK("fade", fade, kp_lua_read_float),
    PLAYBACK("delay", delay, kp_lua_read_float),
    PLAYBACK("stopped", stopped, kp_lua_read_boolean),
    PLAYBACK("finished", finished, kp_lua_read_boolean),
    PLAYBACK("begun", begun, kp_lua_read_boolean),
    {0},
};

static void push_field(lua_State *L, kp_lua_reader *read, const void *field) {
  if (read == kp_lua_read_float) lua_pushnumber(L, *(const float *)field);
  if (read == kp_lua_read_int) lua_pushinteger(L, *(const int *)field);
  if (read == kp_lua_read_boolean) lua_pushboolean(L, *(const bool *)field);
  if (read == kp_lua_read_vec3) kp_lua_push_vec3(L, *(const kp_vec3 *)field);
  if (read == kp_lua_read_clip) kp_lua_push_clip(L, *(const kp_clip *const *)field);
  if (read == read_bits) lua_pushinteger(L, (lua_Integer) * (const uint64_t *)field);
  if (read == read_mask) lua_pushlstring(L, field, sizeof(kp_bone_mask));
}

static void push_fields(lua_State *L, const kp_lua_option *fields, const void *source) {
  lua_newtable(L);
  for (; fields->name; fields++) {
    push_field(L, fields->read, (const char *)source + fields->offset);
    lua_setfield(L, -2, fields->name);
  }
}

static void set_packed(lua_State *L, const char *name, const void *bytes, size_t size) {
  if (!bytes) return;
  lua_pushlstring(L, bytes, size);
  lua_setfield(L, -2, name);
}

static size_t pose_size(const kp_rig *rig) {
  return (size_t)rig->definition.skeleton->bone_count * sizeof(kp_transform);
}

static void push_state(lua_State *L, kp_world *world, const kp_ragdoll_record *ragdoll) {
  kp_saved_ragdoll saved = {*ragdoll, .mode = kp_character_of(world, ragdoll)->mode};
  size_t count = (size_t)ragdoll->part_count;
  kp_part_state parts[KP_MAX_PARTS];
  kp_ragdoll_part_states(world, ragdoll, parts);
  for (int i = 0; i < ragdoll->part_count; i++) {
    const kp_body_record *body = kp_part_body(world, ragdoll, i);
    if (body->enabled)
      parts[i] = (kp_part_state){body->transform, body->velocity, body->angular_velocity};
  }
  lua_newtable(L);
  set_packed(L, "parts", parts, count * sizeof *parts);
  set_packed(L, "strengths", ragdoll->strengths, count * sizeof(float));
  set_packed(L, "returns", ragdoll->returns, count * sizeof(kp_return));
  set_packed(L, "held", ragdoll->held, pose_size(ragdoll->rig));
  set_packed(L, "written", ragdoll->written, pose_size(ragdoll->rig));
  if (ragdoll->rise.dodges) set_packed(L, "swerves", ragdoll->rise.swerves, count * sizeof(float));
  push_fields(L, STATE, &saved);
  lua_setfield(L, -2, "state");
  lua_newtable(L);
  for (int i = 0; i < ragdoll->mixer.count; i++) {
    push_fields(L, PLAYING, &ragdoll->mixer.playbacks[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "playing");
}

// Gives the data, and the rig unless that is the default one.
static int save(lua_State *L) {
  kp_lua_subject self = kp_lua_check_subject(L, &kp_lua_character_type);
  kp_ragdoll_record *ragdoll = NULL;
  kp_ragdolls_resolve(self.world, self.character, &ragdoll, NULL);
  // With the collector stopped, no finalizer can close the world while this reads it.
  bool collects = lua_gc(L, LUA_GCISRUNNING);
  lua_gc(L, LUA_GCSTOP);
  push_state(L, self.world, ragdoll);
  if (ragdoll->is_default) lua_pushnil(L);
  if (!ragdoll->is_default) kp_lua_push_rig(L, ragdoll->rig);
  if (collects) lua_gc(L, LUA_GCRESTART);
  return 2;
}

// It stays on the stack.
static void *packed_field(lua_State *L, const char *name, size_t size, bool required) {
  if (lua_getfield(L, 2, name) == LUA_TNIL && !required) return NULL;
  return (void *)check_packed(L, lua_gettop(L), name, size);
}

static void read_playing(lua_State *L, kp_mixer *mixer) {
  lua_getfield(L, 2, "playing");
  int list = lua_gettop(L);
  mixer->count = kp_lua_check_length(L, list, "playing", KP_MIXER_CLIPS);
  for (int i = 0; i < mixer->count; i++) {
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
    lua_geti(L, list, i + 1);
    kp_lua_check_table(L, lua_gettop(L), "each clip that is playing");
    kp_lua_read_options(L, lua_gettop(L), PLAYING, &mixer->playbacks[i]);
  }
}

static int restore(lua_State *L) {
  kp_lua_check_table(L, 2, "the ragdoll");
  const kp_rig *rig = kp_lua_hold_rig(L, &kp_lua_character_type);
  size_t count = (size_t)rig->definition.part_count;
  kp_saved_ragdoll saved = {0};
  saved.parts = packed_field(L, "parts", count * sizeof(kp_part_state), true);
  saved.record.strengths = packed_field(L, "strengths", count * sizeof(float), true);
  saved.record.returns = packed_field(L, "returns", count * sizeof(kp_return), true);
  saved.record.held = packed_field(L, "held", pose_size(rig), true);
  saved.record.written = packed_field(L, "written", pose_size(rig), false);
  const void *swerves = packed_field(L, "swerves", count * sizeof(float), false);
  if (swerves) memcpy(saved.record.rise.swerves, swerves, count * sizeof(float));
  saved.record.rise.dodges = swerves != NULL;
  lua_getfield(L, 2, "state");
  kp_lua_read_options(L, lua_gettop(L), STATE, &saved);
  read_playing(L, &saved.record.mixer);
  kp_lua_subject self = kp_lua_check_subject(L, &kp_lua_character_type);
  kp_error error;
  kp_lua_check_status(L, kp_ragdoll_restore(self.world, self.character, &saved, &error), &error);
  return 0;
}

void kp_lua_open_ragdoll_saving(lua_State *L) {
  static const luaL_Reg functions[] = {{"save_ragdoll", save}, {"restore_ragdoll", restore}, {0}};
  kp_lua_add_private(L, functions);
}
