// Opens Lua and kipup, and hands the arguments to init.lua.
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

#include "host.h"

static int run(lua_State *L) {
  char **arguments = lua_touserdata(L, 1);
  luaL_openlibs(L);
  luaL_requiref(L, "kipup", luaopen_kipup, 0);
  luaL_requiref(L, "kipup.cli.host", open_host, 0);
  lua_getglobal(L, "require");
  lua_pushliteral(L, "kipup.cli");
  lua_call(L, 1, 1);
  lua_newtable(L);
  for (int place = 0; arguments[place]; place++) {
    lua_pushstring(L, arguments[place]);
    lua_rawseti(L, -2, place);
  }
  lua_call(L, 1, 1);
  return 1;
}

int main(int count, char **arguments) {
  (void)count;
  lua_State *L = luaL_newstate();
  if (!L) {
    fputs("kipup: out of memory\n", stderr);
    return 1;
  }
  lua_pushcfunction(L, run);
  lua_pushlightuserdata(L, (void *)arguments);
  int status = 1;
  if (lua_pcall(L, 1, 1, 0) == LUA_OK) {
    status = (int)lua_tointeger(L, -1);
  } else {
    fprintf(stderr, "kipup: %s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "an unknown error");
  }
  lua_close(L);
  return status;
}
