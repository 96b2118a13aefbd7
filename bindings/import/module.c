#include "module.h"

#include <lauxlib.h>

static const luaL_Reg functions[] = {
    {"read_level", kp_import_read_level},
    {"read_rig", kp_import_read_rig},
    {NULL, NULL},
};

int luaopen_kipup_import(lua_State *L) {
  luaL_newlib(L, functions);
  return 1;
}
