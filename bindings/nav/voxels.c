#include "kipup/nav/voxels.h"

#include "nav/open.h"

const kp_lua_type kp_lua_voxels_type = {"Voxels"};

static const char *const medium_names[] = {"air", "water", NULL};
static const char *const voxel_names[] = {"free", "solid", "unloaded", NULL};

void kp_lua_read_medium(lua_State *L, int index, const char *name, void *field) {
  *(kp_medium *)field = kp_lua_check_choice(L, index, name, medium_names);
}

static kp_space **push_new(lua_State *L) { return kp_lua_new_space(L, &kp_lua_voxels_type); }

static int create(lua_State *L) {
  kp_lua_layout options = kp_lua_check_layout(L, 1);
  kp_error error;
  kp_status status = kp_voxels_create(&options.layout, options.medium, push_new(L), &error);
  return kp_lua_push_made_space(L, status, &error);
}

typedef kp_status voxels_reader(const char *text, size_t size, const kp_cell_layout *layout,
                                kp_medium medium, kp_space **voxels, kp_error *error);

static int read_with(lua_State *L, voxels_reader *read) {
  size_t size;
  const char *text = kp_lua_check_bytes(L, 1, "the map", &size);
  kp_lua_layout options = kp_lua_check_layout(L, 2);
  kp_error error;
  kp_status status = read(text, size, &options.layout, options.medium, push_new(L), &error);
  return kp_lua_push_made_space(L, status, &error);
}

static int parse(lua_State *L) { return read_with(L, kp_voxels_parse); }
static int unpack(lua_State *L) { return read_with(L, kp_voxels_unpack); }
static int pack(lua_State *L) { return kp_lua_push_packed_cells(L, kp_voxels_pack); }

static int get_medium(lua_State *L) {
  kp_medium medium;
  kp_error error;
  kp_lua_check_status(L, kp_voxels_get_medium(kp_lua_check_space(L, 1), &medium, &error), &error);
  lua_pushstring(L, medium_names[medium]);
  return 1;
}

static int get(lua_State *L) {
  int index = 2;
  kp_cell at = kp_lua_check_cell(L, &index);
  kp_voxel voxel;
  kp_error error;
  kp_lua_check_status(L, kp_voxels_get(kp_lua_check_space(L, 1), at, &voxel, &error), &error);
  lua_pushstring(L, voxel_names[voxel]);
  return 1;
}

static int write_box(lua_State *L, kp_cell_box box, int contents) {
  kp_voxel voxel = kp_lua_check_choice(L, contents, "the contents", voxel_names);
  kp_error error;
  kp_lua_check_status(L, kp_voxels_fill(kp_lua_check_space(L, 1), box, voxel, &error), &error);
  return 0;
}

static int set(lua_State *L) { return kp_lua_set_cell(L, write_box); }
static int fill(lua_State *L) { return kp_lua_fill_cells(L, write_box); }
static int paste(lua_State *L) { return kp_lua_paste_cells(L, kp_voxels_paste); }

void kp_lua_open_voxels(lua_State *L) {
  static const luaL_Reg services[] = {{"new_voxels", create},
                                      {"parse_voxels", parse},
                                      {"pack_voxels", pack},
                                      {"unpack_voxels", unpack},
                                      {0}};
  static const luaL_Reg methods[] = {
      {"get", get}, {"set", set}, {"fill", fill}, {"paste", paste}, {0}};
  static const kp_lua_property properties[] = {{"medium", get_medium, NULL}, {0}};
  kp_lua_add_private(L, services);
  kp_lua_define_cell_space(L, &kp_lua_voxels_type);
  kp_lua_add_methods(L, &kp_lua_voxels_type, methods);
  kp_lua_add_properties(L, &kp_lua_voxels_type, properties);
}
