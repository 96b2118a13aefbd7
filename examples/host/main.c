// An engine in miniature: it owns the loop and the level, and kipup runs the gameplay.
// Usage: host game.lua [TICKS]
#include <kipup/kipup.h>
#include <kipup/lua.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORLD = 1 }; // Where the Lua world stays on the stack.

static void fail(const char *message) {
  fprintf(stderr, "host: %s\n", message);
  exit(1);
}

// Calls world:method(argument). A script's own error stops only its actor, and is printed.
static void call(lua_State *L, const char *method, const char *argument) {
  lua_getfield(L, WORLD, method);
  lua_pushvalue(L, WORLD);
  lua_pushstring(L, argument);
  if (lua_pcall(L, 2, 0, 0) != LUA_OK) fail(lua_tostring(L, -1));
}

static void add_level(kp_world *world) {
  const kp_vec3 corners[] = {{-20, 0, -20}, {-20, 0, 20}, {20, 0, 20}, {20, 0, -20}};
  const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
  kp_mesh_definition mesh = {corners, 4, indices, 2, NULL, 0};
  kp_body_definition ground = kp_body_defaults();
  kp_shape *shape = NULL;
  kp_body body;
  kp_error error;
  if (kp_shape_create_mesh(&mesh, &shape, &error) != KP_OK) fail(error.message);
  ground.shape = shape;
  if (kp_world_add_body(world, &ground, &body, &error) != KP_OK) fail(error.message);
  kp_shape_release(shape);
}

// A real engine would skin its meshes to these poses, and draw these items.
static void render(kp_world *world) {
  kp_character characters[16];
  int count = kp_world_characters(world, characters, 16);
  for (int index = 0; index < count && index < 16; index++) {
    kp_transform parts[KP_MAX_PARTS];
    kp_ragdoll_read_transforms(world, characters[index], parts, NULL);
    printf("character %d has its pelvis %.2f m up; ", index, parts[KP_PELVIS].position.y);
  }
  kp_world_open_frame(world);
  printf("%d things to draw\n", kp_world_frame(world).count);
  kp_world_close_frame(world);
}

int main(int count, char **arguments) {
  if (count < 2) fail("usage: host GAME.lua [TICKS]");
  long ticks = count > 2 ? strtol(arguments[2], NULL, 10) : 600;
  lua_State *L = luaL_newstate();
  if (!L) fail("out of memory");
  luaL_openlibs(L);
  luaL_requiref(L, "kipup", luaopen_kipup, 0);
  lua_settop(L, 0);
  if (luaL_dostring(L, "return require('kipup').world { hz = 60 }")) fail(lua_tostring(L, -1));

  add_level(kp_lua_to_world(L, WORLD));
  kp_draw_set_layers(kp_lua_to_world(L, WORLD), KP_DRAW_ALL_LAYERS, NULL);
  call(L, "start", arguments[1]);
  call(L, "watch", NULL); // From now on, a step first reloads the scripts that have been saved.

  for (long tick = 0; tick < ticks; tick++) {
    call(L, "step", NULL);
    kp_world *world = kp_lua_to_world(L, WORLD); // A script may have closed it.
    if (!world) break;
    if (tick % 60 == 0) render(world);
  }
  lua_close(L);
  return 0;
}
