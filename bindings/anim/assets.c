#include "anim/assets.h"

typedef struct asset_box {
  const kp_lua_type *type;
  const void *asset; // NULL once it is collected.
} asset_box;

static int collect(lua_State *L) {
  asset_box *box = lua_touserdata(L, 1);
  ((const kp_lua_asset_type *)box->type)->release(box->asset);
  box->asset = NULL;
  return 0;
}

void kp_lua_define_asset(lua_State *L, const kp_lua_asset_type *type) {
  static const luaL_Reg metamethods[] = {{"__gc", collect}, {0}};
  kp_lua_add_metamethods(L, &type->base, metamethods);
  if (!luaL_getsubtable(L, LUA_REGISTRYINDEX, "kipup.assets")) {
    lua_createtable(L, 0, 1);
    kp_lua_set_text(L, "__mode", "v");
    lua_setmetatable(L, -2);
  }
  lua_pop(L, 1);
}

int kp_lua_adopt_asset(lua_State *L, const kp_lua_asset_type *type, const void *asset) {
  lua_getfield(L, LUA_REGISTRYINDEX, "kipup.assets");
  if (lua_rawgetp(L, -1, asset) != LUA_TNIL || !asset) {
    type->release(asset);
  } else {
    lua_pop(L, 1);
    ((asset_box *)kp_lua_new(L, &type->base, sizeof(asset_box), 0))->asset = asset;
    lua_pushvalue(L, -1);
    lua_rawsetp(L, -3, asset);
  }
  lua_remove(L, -2);
  return 1;
}

const void *kp_lua_check_asset(lua_State *L, int index, const kp_lua_asset_type *type,
                               const char *name) {
  const asset_box *box = kp_lua_check(L, index, &type->base, name);
  if (!box->asset) kp_lua_raise(L, "%s has been collected", name);
  return box->asset;
}

void kp_lua_raise_unknown(lua_State *L, const char *noun, int name) {
  const char *hint = kp_lua_push_suggestion(L, name, lua_gettop(L));
  kp_lua_raise(L, "there is no %s %s%s", noun, kp_lua_push_description(L, name), hint);
}
