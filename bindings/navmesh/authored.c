// kipup.navmesh: a navmesh that somebody drew.
#include <string.h>

#include "collision/shape.h"
#include "navmesh/open.h"

typedef struct authored_options {
  int shape, areas;
  kp_profile profile;
} authored_options;

static bool is_named(const char *name, const char *wanted) {
  return name && strcmp(name, wanted) == 0;
}

// False if no object or material has the name.
static bool mark_parts(const kp_mesh_definition *mesh, const char *name, kp_area area,
                       uint8_t *areas) {
  bool found = false;
  for (int i = 0; i < mesh->part_count; i++) {
    const kp_mesh_part *part = &mesh->parts[i];
    if (!is_named(part->object, name) && !is_named(part->material, name)) continue;
    int end = i + 1 < mesh->part_count ? part[1].first_triangle : mesh->triangle_count;
    // Where an object and a material disagree, the result must not hang on the order of a table.
    for (int triangle = part->first_triangle; triangle < end; triangle++) {
      if (area > areas[triangle]) areas[triangle] = (uint8_t)area;
    }
    found = true;
  }
  return found;
}

// Takes the key and the value on top of the stack.
static void mark_triangles(lua_State *L, const kp_mesh_definition *mesh, uint8_t *areas) {
  int key = lua_gettop(L) - 1;
  kp_area area = kp_lua_check_area(L, key + 1, "an area");
  lua_Integer triangle = lua_isinteger(L, key) ? lua_tointeger(L, key) : 0;
  if (triangle >= 1 && triangle <= mesh->triangle_count) {
    if (area > areas[triangle - 1]) areas[triangle - 1] = (uint8_t)area;
  } else if (lua_type(L, key) != LUA_TSTRING ||
             !mark_parts(mesh, lua_tostring(L, key), area, areas)) {
    kp_lua_raise_value(L, key, "a key of areas",
                       "the number of a triangle, or the name of an object or a material");
  }
}

// Leaves a userdata on the stack that holds the result.
static const uint8_t *read_areas(lua_State *L, int index, const kp_mesh_definition *mesh) {
  kp_lua_check_table(L, index, "areas");
  uint8_t *areas = lua_newuserdatauv(L, (size_t)mesh->triangle_count, 0);
  memset(areas, KP_AREA_GROUND, (size_t)mesh->triangle_count);
  int iterator = lua_gettop(L) + 1;
  if (luaL_getmetafield(L, index, "__pairs") == LUA_TNIL) {
    for (lua_pushnil(L); lua_next(L, index); lua_settop(L, iterator))
      mark_triangles(L, mesh, areas);
    return areas;
  }
  lua_pushvalue(L, index);
  lua_call(L, 1, 3);
  for (;; lua_settop(L, iterator + 2)) {
    for (int i = 0; i < 3; i++) lua_pushvalue(L, iterator + i);
    lua_call(L, 2, 2);
    if (lua_isnil(L, -2)) return areas;
    mark_triangles(L, mesh, areas);
    lua_copy(L, iterator + 3, iterator + 2);
  }
}

static int create(lua_State *L) {
  static const kp_lua_option names[] = {
      KP_LUA_REQUIRED(authored_options, shape, kp_lua_read_place),
      KP_LUA_OPTION(authored_options, areas, kp_lua_read_place),
      KP_LUA_OPTION(authored_options, profile, kp_lua_read_profile),
      {0}};
  authored_options options = {.profile = kp_profile_defaults()};
  kp_lua_read_options(L, 1, names, &options);
  kp_shape_description shape = kp_shape_describe(kp_lua_check_shape(L, options.shape, "shape"));
  if (shape.kind != KP_MESH)
    kp_lua_raise(L, "shape must be a mesh, from kipup.mesh or kipup.load_mesh");
  kp_authored_navmesh authored = {shape.mesh,
                                  options.areas ? read_areas(L, options.areas, &shape.mesh) : NULL,
                                  options.profile};
  kp_space **navmesh = kp_lua_new_space(L, &kp_lua_navmesh_type);
  kp_error error;
  kp_lua_check_status(L, kp_navmesh_create(&authored, navmesh, &error), &error);
  return kp_lua_push_made_navmesh(L, KP_OK, &error, 0);
}

void kp_lua_open_authored(lua_State *L) {
  static const luaL_Reg functions[] = {{"navmesh", create}, {0}};
  kp_lua_add_api(L, functions);
}
