// Reading lists into arrays that the collector owns.
#ifndef KP_BINDINGS_LISTS_H
#define KP_BINDINGS_LISTS_H

#include "binding.h"

typedef struct kp_lua_list {
  const char *name;
  size_t item_size;
  int limit;
  kp_lua_reader *read; // What it leaves on the stack is dropped.
  bool packed;         // Whether a string of the items' bytes will do as well.
} kp_lua_list;

// The length of a table, which raises past `limit`.
int kp_lua_check_length(lua_State *L, int index, const char *name, int limit);

// Pushes a userdata with the items of the list at `index`, which must be a positive index.
void *kp_lua_read_list(lua_State *L, int index, const kp_lua_list *list, int *count);

#endif
