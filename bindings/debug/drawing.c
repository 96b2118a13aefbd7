// What scripts draw with. Arguments are checked even while drawing is off, so that a game cannot
// work in its specs and fail in the viewer.
#include <stdlib.h>
#include <string.h>

#include "base/draw.h"
#include "base/error.h"
#include "base/vector.h"
#include "debug/open.h"

static const struct {
  const char *name;
  uint32_t color;
} named_colors[] = {
    {"red", 0xE5484DFF},   {"orange", 0xF07D1DFF}, {"yellow", 0xF2C40DFF}, {"green", 0x12A150FF},
    {"cyan", 0x0EB5D4FF},  {"blue", 0x2F6FEDFF},   {"purple", 0x8E3FD9FF}, {"pink", 0xE5499AFF},
    {"white", 0xFFFFFFFF}, {"grey", 0x7C8594FF},   {"gray", 0x7C8594FF},   {"black", 0x14181FFF},
};

uint32_t kp_lua_check_color(lua_State *L, int index, const char *name) {
  const char *text = lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : "";
  size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
  if ((digits == 6 || digits == 8) && !text[digits + 1]) {
    uint32_t value = (uint32_t)strtoul(text + 1, NULL, 16);
    if (digits == 6) return value << 8 | 0xFF;
    return value ? value : 0x100; // As clear, but not the 0 that stands for a layer's colour.
  }
  for (int i = 0; i < KP_COUNT_OF(named_colors); i++) {
    if (strcmp(text, named_colors[i].name) == 0) return named_colors[i].color;
  }
  kp_lua_raise_value(L, index, name,
                     "\"#rrggbb\", \"#rrggbbaa\" or one of red, orange, yellow, green, cyan, "
                     "blue, purple, pink, white, grey and black");
}

kp_draw_layer kp_lua_check_draw_layer(lua_State *L, int index, const char *name) {
  const char *names[KP_DRAW_LAYER_COUNT + 1];
  for (int layer = 0; layer <= KP_DRAW_LAYER_COUNT; layer++)
    names[layer] = kp_draw_layer_name(layer);
  return kp_lua_check_choice(L, index, name, names);
}

static void read_layer(lua_State *L, int index, const char *name, void *field) {
  *(kp_draw_layer *)field = kp_lua_check_draw_layer(L, index, name);
}

static void read_color(lua_State *L, int index, const char *name, void *field) {
  *(uint32_t *)field = kp_lua_check_color(L, index, name);
}

static float check_size(lua_State *L, int index, const char *name) {
  float size = kp_lua_check_float(L, index, name);
  kp_error error;
  kp_lua_check_status(L, kp_check_not_negative(name, size, &error), &error);
  return size;
}

static void read_size(lua_State *L, int index, const char *name, void *field) {
  *(float *)field = check_size(L, index, name);
}

static kp_vec3 check_point(lua_State *L, int index, const char *name) {
  kp_vec3 point = kp_lua_check_vec3(L, index, name);
  kp_error error;
  kp_lua_check_status(L, kp_check_vector(name, point, &error), &error);
  return point;
}

static kp_pen check_pen(lua_State *L, int index) {
  static const kp_lua_option options[] = {
      KP_LUA_OPTION(kp_pen, layer, read_layer),           KP_LUA_OPTION(kp_pen, color, read_color),
      KP_LUA_OPTION(kp_pen, filled, kp_lua_read_boolean), KP_LUA_OPTION(kp_pen, time, read_size),
      KP_LUA_OPTION(kp_pen, id, kp_lua_read_uint64),      {0},
  };
  kp_pen pen = {.layer = KP_DRAW_SCRIPTS};
  kp_lua_read_options(L, index, options, &pen);
  return pen;
}

typedef void segment_drawer(const kp_world *world, kp_pen pen, kp_vec3 from, kp_vec3 to);

static int draw_segment(lua_State *L, segment_drawer *draw) {
  kp_vec3 from = check_point(L, 2, "from");
  kp_vec3 to = check_point(L, 3, "to");
  kp_pen pen = check_pen(L, 4);
  draw(kp_lua_check_world(L, 1), pen, from, to);
  return 0;
}

static int draw_line(lua_State *L) { return draw_segment(L, kp_draw_line); }
static int draw_arrow(lua_State *L) { return draw_segment(L, kp_draw_arrow); }

static int draw_point(lua_State *L) {
  kp_vec3 point = check_point(L, 2, "point");
  kp_pen pen = check_pen(L, 3);
  kp_draw_point(kp_lua_check_world(L, 1), pen, point);
  return 0;
}

static int draw_path(lua_State *L) {
  kp_lua_check_table(L, 2, "points");
  kp_pen pen = check_pen(L, 3);
  kp_vec3 last = KP_ZERO;
  lua_Integer count = luaL_len(L, 2);
  for (lua_Integer i = 1; i <= count; i++) {
    lua_geti(L, 2, i);
    kp_vec3 point = check_point(L, lua_gettop(L), "each point");
    lua_pop(L, 1);
    if (i > 1) kp_draw_line(kp_lua_check_world(L, 1), pen, last, point);
    last = point;
  }
  return 0;
}

static int draw_triangle(lua_State *L) {
  kp_vec3 first = check_point(L, 2, "first");
  kp_vec3 second = check_point(L, 3, "second");
  kp_vec3 third = check_point(L, 4, "third");
  kp_pen pen = check_pen(L, 5);
  kp_draw_triangle(kp_lua_check_world(L, 1), pen, first, second, third);
  return 0;
}

static int draw_sphere(lua_State *L) {
  kp_vec3 center = check_point(L, 2, "center");
  float radius = check_size(L, 3, "radius");
  kp_pen pen = check_pen(L, 4);
  kp_draw_sphere(kp_lua_check_world(L, 1), pen, center, radius);
  return 0;
}

static int draw_capsule(lua_State *L) {
  kp_vec3 point0 = check_point(L, 2, "point0");
  kp_vec3 point1 = check_point(L, 3, "point1");
  float radius = check_size(L, 4, "radius");
  kp_pen pen = check_pen(L, 5);
  kp_draw_capsule(kp_lua_check_world(L, 1), pen, point0, point1, radius);
  return 0;
}

static int draw_box(lua_State *L) {
  kp_transform frame = {check_point(L, 2, "center"), KP_IDENTITY};
  kp_vec3 size = check_point(L, 3, "size");
  if (size.x < 0 || size.y < 0 || size.z < 0)
    kp_lua_raise_value(L, 3, "size", "0 or more each way");
  if (!lua_isnoneornil(L, 4)) frame.rotation = kp_lua_check_quat(L, 4, "rotation");
  kp_pen pen = check_pen(L, 5);
  kp_draw_box(kp_lua_check_world(L, 1), pen, frame, size);
  return 0;
}

static int draw_arc(lua_State *L) {
  kp_vec3 center = check_point(L, 2, "center");
  kp_vec3 spoke = check_point(L, 3, "spoke");
  kp_vec3 axis = check_point(L, 4, "axis");
  float angle = kp_lua_check_float(L, 5, "angle");
  kp_pen pen = check_pen(L, 6);
  kp_draw_arc(kp_lua_check_world(L, 1), pen, center, spoke, axis, angle);
  return 0;
}

static int draw_cone(lua_State *L) {
  kp_vec3 apex = check_point(L, 2, "apex");
  kp_vec3 reach = check_point(L, 3, "reach");
  float half_angle = check_size(L, 4, "half_angle");
  kp_pen pen = check_pen(L, 5);
  kp_draw_cone(kp_lua_check_world(L, 1), pen, apex, reach, half_angle);
  return 0;
}

static int draw_text(lua_State *L) {
  kp_vec3 position = check_point(L, 2, "position");
  if (lua_type(L, 3) == LUA_TNUMBER) lua_tostring(L, 3);
  const char *text = kp_lua_check_string(L, 3, "text");
  kp_pen pen = check_pen(L, 4);
  kp_draw_text(kp_lua_check_world(L, 1), pen, position, text);
  return 0;
}

static int is_drawing(lua_State *L) {
  kp_draw_layer layer =
      lua_isnoneornil(L, 2) ? KP_DRAW_SCRIPTS : kp_lua_check_draw_layer(L, 2, "layer");
  lua_pushboolean(L, kp_is_drawing(kp_lua_check_world(L, 1), layer));
  return 1;
}

void kp_lua_open_drawing(lua_State *L) {
  static const luaL_Reg methods[] = {{"is_drawing", is_drawing},
                                     {"draw_line", draw_line},
                                     {"draw_arrow", draw_arrow},
                                     {"draw_point", draw_point},
                                     {"draw_path", draw_path},
                                     {"draw_triangle", draw_triangle},
                                     {"draw_sphere", draw_sphere},
                                     {"draw_capsule", draw_capsule},
                                     {"draw_box", draw_box},
                                     {"draw_arc", draw_arc},
                                     {"draw_cone", draw_cone},
                                     {"draw_text", draw_text},
                                     {0}};
  kp_lua_add_methods(L, &kp_lua_world_type, methods);
}
