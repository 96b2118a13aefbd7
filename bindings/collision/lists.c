#include "collision/lists.h"

#include <stdio.h>
#include <string.h>

int kp_lua_check_length(lua_State *L, int index, const char *name, int limit) {
  kp_lua_check_table(L, index, name);
  lua_Integer length = luaL_len(L, index);
  if (length < 0 || length > limit) {
    kp_lua_raise(L, "%s must have at most %d items, got %I", name, limit, length);
  }
  return (int)length;
}

static void *read_packed(lua_State *L, int index, const kp_lua_list *list, int *count) {
  size_t size = 0;
  const char *bytes = lua_tolstring(L, index, &size);
  if (size % list->item_size != 0 || size / list->item_size > (size_t)list->limit) {
    kp_lua_raise(L, "%s must pack at most %d items of %d bytes each, got %I bytes", list->name,
                 list->limit, (int)list->item_size, (lua_Integer)size);
  }
  *count = (int)(size / list->item_size);
  return memcpy(lua_newuserdatauv(L, size, 0), bytes, size);
}

void *kp_lua_read_list(lua_State *L, int index, const kp_lua_list *list, int *count) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  if (list->packed && lua_type(L, index) == LUA_TSTRING) return read_packed(L, index, list, count);
  *count = kp_lua_check_length(L, index, list->name, list->limit);
  char *items = lua_newuserdatauv(L, (size_t)*count * list->item_size, 0);
  int top = lua_gettop(L);
  for (int i = 0; i < *count; i++) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s[%d]", list->name, i + 1);
    lua_geti(L, index, i + 1);
    list->read(L, top + 1, name, items + (size_t)i * list->item_size);
    lua_settop(L, top);
  }
  return items;
}
