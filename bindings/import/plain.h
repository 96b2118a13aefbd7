// Plain Lua data as bytes, for the way from one process to another on the same machine.
#ifndef KP_IMPORT_PLAIN_H
#define KP_IMPORT_PLAIN_H

#include <lua.h>
#include <stdbool.h>
#include <stdio.h>

// Writes the value on top of the stack. Raises an error if it is not plain data.
void kp_plain_write(lua_State *L, FILE *output);

// Pushes the value that the bytes hold. If they hold anything else, pushes nothing and gives false.
bool kp_plain_read(lua_State *L, const char *bytes, size_t size);

#endif
