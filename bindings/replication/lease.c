#include "kipup/replication/lease.h"

#include "replication/open.h"

static const kp_lua_type type = {"Lease"};

static const kp_lua_option limit_options[] = {
    KP_LUA_OPTION(kp_lease_limits, speed, kp_lua_read_float),
    KP_LUA_OPTION(kp_lease_limits, reach, kp_lua_read_float),
    KP_LUA_OPTION(kp_lease_limits, joint_gap, kp_lua_read_float),
    {0},
};

static int push_shove(lua_State *L, kp_shove shove) {
  kp_lua_push_vec3(L, shove.velocity);
  kp_lua_push_vec3(L, shove.spin);
  return 2;
}

static int begin(lua_State *L) {
  uint32_t epoch = (uint32_t)kp_lua_check_integer(L, 3, "epoch");
  kp_lease_limits limits = kp_lease_defaults();
  kp_lua_read_options(L, 4, limit_options, &limits);
  kp_lua_owner *owner = kp_lua_new_owner(L, &type, 1);
  kp_world *world = NULL;
  kp_character character = kp_lua_check_character(L, 2, &world);
  kp_lease *lease = NULL;
  kp_shove motion;
  kp_error error;
  kp_status status = kp_lease_begin(world, character, epoch, &limits, &lease, &motion, &error);
  kp_lua_check_status(L, status, &error);
  owner->object = lease;
  return 1 + push_shove(L, motion);
}

// The collector must never change a world, so only `finish` hands the ragdoll back.
static int free_lease(lua_State *L) {
  kp_lease_end(kp_lua_disown(L, &type), NULL);
  return 0;
}

static int finish(lua_State *L) {
  kp_world *world = NULL;
  kp_lua_check_owned(L, 1, &type, &world);
  kp_lease_end(kp_lua_disown(L, &type), world);
  return 0;
}

static int read_report(lua_State *L) {
  size_t size = 0;
  const char *bytes = kp_lua_check_bytes(L, 2, "report", &size);
  kp_world *world = NULL;
  kp_lease *lease = kp_lua_check_owned(L, 1, &type, &world);
  kp_error error;
  return kp_lua_push_outcome(L, kp_lease_read(lease, world, (const uint8_t *)bytes, size, &error),
                             &error);
}

static int advance(lua_State *L) {
  kp_world *world = NULL;
  kp_lease *lease = kp_lua_check_owned(L, 1, &type, &world);
  kp_shove shove;
  return kp_lease_advance(lease, world, &shove) ? push_shove(L, shove) : 0;
}

static int was_moved(lua_State *L) {
  kp_world *world = NULL;
  const kp_lease *lease = kp_lua_check_owned(L, 1, &type, &world);
  lua_pushboolean(L, kp_lease_was_moved(lease, world));
  return 1;
}

typedef kp_status shover(kp_world *, kp_character, kp_shove, kp_error *);

static int apply_shove(lua_State *L, shover *apply) {
  kp_shove shove = {.velocity = kp_lua_check_vec3(L, 2, "velocity")};
  shove.spin = kp_lua_check_vec3(L, 3, "spin");
  kp_world *world = NULL;
  kp_character character = kp_lua_check_character(L, 1, &world);
  kp_error error;
  return kp_lua_push_outcome(L, apply(world, character, shove, &error), &error);
}

static int take_lease(lua_State *L) { return apply_shove(L, kp_character_take_lease); }

static int shove_ragdoll(lua_State *L) { return apply_shove(L, kp_ragdoll_shove); }

static int write_report(lua_State *L) {
  uint32_t epoch = (uint32_t)kp_lua_check_integer(L, 2, "epoch");
  kp_world *world = NULL;
  kp_character character = kp_lua_check_character(L, 1, &world);
  kp_packet packet;
  kp_error error;
  kp_status status = kp_ragdoll_write_report(world, character, epoch, &packet, &error);
  return kp_lua_push_packet(L, status, &packet, &error);
}

void kp_lua_open_lease(lua_State *L) {
  static const luaL_Reg functions[] = {{"begin_lease", begin},
                                       {"take_lease", take_lease},
                                       {"shove_ragdoll", shove_ragdoll},
                                       {"write_report", write_report},
                                       {0}};
  static const luaL_Reg methods[] = {{"read", read_report},
                                     {"advance", advance},
                                     {"was_moved", was_moved},
                                     {"finish", finish},
                                     {0}};
  kp_lua_add_private(L, functions);
  kp_lua_define_owner(L, &type, methods, free_lease);
}
