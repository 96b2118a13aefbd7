// What the commands need of the operating system, as the module kipup.cli.host.
#ifndef KIPUP_CLI_HOST_H
#define KIPUP_CLI_HOST_H

#include <lua.h>

#include "kipup/lua.h"

extern const kp_lua_source cli_sources[], library_sources[], type_sources[], viewer_type_sources[];

int open_host(lua_State *L);

#endif
