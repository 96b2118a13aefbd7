// A standing character is one capsule to every query, so this tells which part of it a hit means.
#include "character/open.h"
#include "collision/body.h"
#include "geometry/shape.h"
#include "kipup/ragdoll/ragdoll.h"

static int nearest_bone(lua_State *L) {
  kp_vec3 point = kp_lua_check_vec3(L, 2, "point");
  kp_world *world = NULL;
  kp_character character = kp_lua_check_character(L, 1, &world);
  kp_ragdoll ragdoll;
  kp_transform places[KP_MAX_PARTS];
  kp_error error;
  kp_lua_check_status(L, kp_character_get_ragdoll(world, character, &ragdoll, &error), &error);
  kp_lua_check_status(L, kp_ragdoll_read_transforms(world, character, places, &error), &error);
  kp_convex probe = kp_convex_capsule(point, point, 0);
  int nearest = 0;
  float least = FLT_MAX;
  for (int part = 0; part < ragdoll.part_count; part++) {
    kp_convex capsule = kp_shape_convex(ragdoll.shapes[part], places[part]);
    float distance = kp_convex_separation(&probe, &capsule).distance;
    if (distance < least) nearest = part;
    least = kp_min(least, distance);
  }
  return kp_lua_push_body(L, 1, ragdoll.bodies[nearest]);
}

void kp_lua_open_nearest_bone(lua_State *L) {
  static const luaL_Reg methods[] = {{"nearest_bone", nearest_bone}, {0}};
  kp_lua_add_methods(L, &kp_lua_character_type, methods);
}
