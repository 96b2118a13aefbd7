// The functions of the optional module kipup_import. Each gives plain data, or nil, code, detail.
#ifndef KP_IMPORT_MODULE_H
#define KP_IMPORT_MODULE_H

#include <lua.h>

int kp_import_read_level(lua_State *L);
int kp_import_read_rig(lua_State *L);

__attribute__((visibility("default"))) int luaopen_kipup_import(lua_State *L);

#endif
