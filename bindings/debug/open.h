#ifndef KP_DEBUG_OPEN_H
#define KP_DEBUG_OPEN_H

#include "binding.h"
#include "kipup/base/draw.h"

void kp_lua_open_drawing(lua_State *L);
void kp_lua_open_frames(lua_State *L);
void kp_lua_open_profiler(lua_State *L);

kp_draw_layer kp_lua_check_draw_layer(lua_State *L, int index, const char *name);

// A name, "#rrggbb" or "#rrggbbaa", as 0xRRGGBBAA.
uint32_t kp_lua_check_color(lua_State *L, int index, const char *name);

#endif
