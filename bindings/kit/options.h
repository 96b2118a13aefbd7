// The one reader of option tables. It fills a struct that already holds the defaults:
//
//   static const kp_lua_option options[] = {
//       KP_LUA_REQUIRED(kp_box_definition, size, kp_lua_read_vec3),
//       KP_LUA_OPTION(kp_box_definition, rounding, kp_lua_read_float),
//       {0}};
//   kp_lua_read_options(L, 1, options, &definition);
#ifndef KP_KIT_OPTIONS_H
#define KP_KIT_OPTIONS_H

#include <lua.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Reads the value at `index` into `field`, or raises an error about `name`.
typedef void kp_lua_reader(lua_State *L, int index, const char *name, void *field);

typedef struct kp_lua_option {
  const char *name;
  kp_lua_reader *read;
  size_t offset;
  bool required;
} kp_lua_option;

#define KP_LUA_OPTION(type, field, reader)                                                         \
  { #field, reader, offsetof(type, field), false }
#define KP_LUA_REQUIRED(type, field, reader)                                                       \
  { #field, reader, offsetof(type, field), true }

// Reads the table (or nil) at `index` against at most 32 options, in their order. An unknown name
// raises, with the nearest valid one. Bit n of the result tells whether option n was given.
// The values stay on the stack, above whatever was there, so that strings and userdata live on.
uint32_t kp_lua_read_options(lua_State *L, int index, const kp_lua_option *options, void *target);

kp_lua_reader kp_lua_read_float, kp_lua_read_double, kp_lua_read_int, kp_lua_read_uint64,
    kp_lua_read_boolean, kp_lua_read_string, kp_lua_read_vec3, kp_lua_read_quat;

// Stores the value's place on the stack in an int, for the binding to look at later.
kp_lua_reader kp_lua_read_place;

#endif
