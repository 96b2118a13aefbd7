rockspec_format = "3.0"
package = "kipup"
version = "scm-1"

-- `luarocks make` builds the checkout. `./dev package` writes a copy with the URL of a local clone.
source = { url = "git+file://." }

description = {
  summary = "A Lua-scriptable gameplay runtime: queries, paths, characters and ragdolls",
  license = "MIT",
}

dependencies = { "lua >= 5.4, < 5.5", "argparse", "dkjson", "busted" }

external_dependencies = {
  CGLM = { header = "cglm/cglm.h" },
  XXHASH = { header = "xxhash.h" },
}

build = {
  type = "cmake",
  variables = {
    CMAKE_INSTALL_PREFIX = "$(PREFIX)",
    CMAKE_INSTALL_LIBDIR = "embed", -- LuaRocks would take all of lib/ for modules.
    KIPUP_MODULE_DIR = "$(LIBDIR)",
    KIPUP_TESTS = "OFF",
    LUA_INCLUDE_DIR = "$(LUA_INCDIR)",
  },
}
