// What the files of the navigation bindings offer one another.
#ifndef KP_BINDINGS_NAV_OPEN_H
#define KP_BINDINGS_NAV_OPEN_H

#include "kipup/nav/cells.h"
#include "nav/space.h"

extern const kp_lua_type kp_lua_grid_type;

void kp_lua_open_path(lua_State *L);
void kp_lua_open_search(lua_State *L);
void kp_lua_open_obstacle(lua_State *L);
void kp_lua_open_grid(lua_State *L);
void kp_lua_open_flow_field(lua_State *L);

// Each adds its methods to a type of space.
void kp_lua_add_searching(lua_State *L, const kp_lua_type *type);
void kp_lua_add_overlay(lua_State *L, const kp_lua_type *type);

// Defines a grid's or a voxel space's type, with what the two share.
void kp_lua_define_cell_space(lua_State *L, const kp_lua_type *type);

// Reads the options `cell` and `origin`, of a space that is made from text.
kp_cell_layout kp_lua_check_layout(lua_State *L, int index);

// Reads x, z or x, y, z, as the space at 1 has them, and moves `index` past them.
kp_cell kp_lua_check_cell(lua_State *L, int *index);

// Returns the new space, which is on top of the stack, or the failure to make it.
int kp_lua_push_made_space(lua_State *L, kp_status status, const kp_error *error);

#endif
