#include "kipup/nav/grid.h"

#include <math.h>

#include "nav/open.h"

const kp_lua_type kp_lua_grid_type = {"Grid"};

static const char *const terrain_names[] = {"floor", "wall", "pit", "unloaded", NULL};

static kp_space **push_new(lua_State *L) { return kp_lua_new_space(L, &kp_lua_grid_type); }

static int create(lua_State *L) {
  kp_cell_layout layout = kp_lua_check_layout(L, 1).layout;
  kp_error error;
  return kp_lua_push_made_space(L, kp_grid_create(&layout, push_new(L), &error), &error);
}

typedef kp_status grid_reader(const char *text, size_t size, const kp_cell_layout *layout,
                              kp_space **grid, kp_error *error);

static int read_with(lua_State *L, grid_reader *read) {
  size_t size;
  const char *text = kp_lua_check_bytes(L, 1, "the map", &size);
  kp_cell_layout layout = kp_lua_check_layout(L, 2).layout;
  kp_error error;
  return kp_lua_push_made_space(L, read(text, size, &layout, push_new(L), &error), &error);
}

static int parse(lua_State *L) { return read_with(L, kp_grid_parse); }
static int unpack(lua_State *L) { return read_with(L, kp_grid_unpack); }
static int pack(lua_State *L) { return kp_lua_push_packed_cells(L, kp_grid_pack); }

static int get(lua_State *L) {
  int index = 2;
  kp_cell at = kp_lua_check_cell(L, &index);
  kp_grid_cell cell;
  kp_error error;
  kp_lua_check_status(L, kp_grid_get(kp_lua_check_space(L, 1), at, &cell, &error), &error);
  lua_pushstring(L, terrain_names[cell.terrain]);
  lua_pushstring(L, kp_area_name(cell.area));
  lua_pushinteger(L, cell.weight);
  lua_pushnumber(L, cell.headroom);
  return 4;
}

static void read_terrain(lua_State *L, int index, const char *name, void *field) {
  *(kp_terrain *)field = kp_lua_check_choice(L, index, name, terrain_names);
}

static void read_headroom(lua_State *L, int index, const char *name, void *field) {
  bool is_open = lua_type(L, index) == LUA_TNUMBER && lua_tonumber(L, index) == INFINITY;
  *(float *)field = is_open ? INFINITY : kp_lua_check_float(L, index, name);
}

// The contents are a terrain's name, or a table of the fields to write.
static int write_box(lua_State *L, kp_cell_box box, int contents) {
  // In the order of kp_grid_field's bits.
  static const kp_lua_option names[] = {KP_LUA_OPTION(kp_grid_cell, terrain, read_terrain),
                                        KP_LUA_OPTION(kp_grid_cell, area, kp_lua_read_area),
                                        KP_LUA_OPTION(kp_grid_cell, weight, kp_lua_read_int),
                                        KP_LUA_OPTION(kp_grid_cell, headroom, read_headroom),
                                        {0}};
  kp_grid_cell cell = kp_grid_cell_defaults();
  uint32_t fields = KP_GRID_TERRAIN;
  if (lua_istable(L, contents)) {
    fields = kp_lua_read_options(L, contents, names, &cell);
  } else {
    read_terrain(L, contents, "the contents", &cell.terrain);
  }
  kp_error error;
  kp_lua_check_status(L, kp_grid_fill(kp_lua_check_space(L, 1), box, &cell, fields, &error),
                      &error);
  return 0;
}

static int set(lua_State *L) { return kp_lua_set_cell(L, write_box); }
static int fill(lua_State *L) { return kp_lua_fill_cells(L, write_box); }
static int paste(lua_State *L) { return kp_lua_paste_cells(L, kp_grid_paste); }

static void push_box(lua_State *L, kp_cell_box box) {
  const int corners[4] = {box.lower.x, box.lower.z, box.upper.x, box.upper.z};
  lua_createtable(L, 4, 0);
  for (int i = 0; i < 4; i++) {
    lua_pushinteger(L, corners[i]);
    lua_rawseti(L, -2, i + 1);
  }
}

static int boxes(lua_State *L) {
  uint32_t terrains = 1U << kp_lua_check_choice(L, 2, "terrain", terrain_names);
  for (int index = 3; index <= lua_gettop(L); index++) {
    terrains |= 1U << kp_lua_check_choice(L, index, "terrain", terrain_names);
  }
  int capacity;
  kp_error error;
  kp_status status = kp_grid_boxes(kp_lua_check_space(L, 1), terrains, NULL, 0, &capacity, &error);
  kp_lua_check_status(L, status, &error);
  kp_cell_box *found = lua_newuserdatauv(L, capacity * sizeof *found, 0);
  int count;
  kp_grid_boxes(kp_lua_check_space(L, 1), terrains, found, capacity, &count, NULL);
  lua_createtable(L, capacity, 0);
  for (int i = 0; i < count && i < capacity; i++) {
    push_box(L, found[i]);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

void kp_lua_open_grid(lua_State *L) {
  static const luaL_Reg services[] = {{"new_grid", create},
                                      {"parse_grid", parse},
                                      {"pack_grid", pack},
                                      {"unpack_grid", unpack},
                                      {0}};
  static const luaL_Reg methods[] = {{"get", get},     {"set", set},     {"fill", fill},
                                     {"paste", paste}, {"boxes", boxes}, {0}};
  kp_lua_add_private(L, services);
  kp_lua_define_cell_space(L, &kp_lua_grid_type);
  kp_lua_add_methods(L, &kp_lua_grid_type, methods);
}
