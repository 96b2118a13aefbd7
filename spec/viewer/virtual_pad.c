// A Lua module that plugs one of SDL's simulated gamepads into the process, for the specs.
#include <SDL.h>
#include <lauxlib.h>

#include "kipup/base/export.h"

KP_API int luaopen_virtual_pad(lua_State *L);

static SDL_Joystick *joystick_at(lua_State *L) {
  return SDL_JoystickFromInstanceID((SDL_JoystickID)luaL_checkinteger(L, 1));
}

static int plug(lua_State *L) {
  SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
  SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER);
  int device = SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, SDL_CONTROLLER_AXIS_MAX,
                                         SDL_CONTROLLER_BUTTON_MAX, 0);
  SDL_Joystick *joystick = SDL_JoystickOpen(device);
  if (!joystick) return luaL_error(L, "%s", SDL_GetError());
  lua_pushinteger(L, SDL_JoystickInstanceID(joystick));
  return 1;
}

static int set(lua_State *L) {
  const char *control = luaL_checkstring(L, 2);
  double value = luaL_checknumber(L, 3);
  SDL_GameControllerAxis axis = SDL_GameControllerGetAxisFromString(control);
  if (axis == SDL_CONTROLLER_AXIS_INVALID) {
    SDL_JoystickSetVirtualButton(joystick_at(L), SDL_GameControllerGetButtonFromString(control),
                                 value != 0);
  } else {
    SDL_JoystickSetVirtualAxis(joystick_at(L), axis, (Sint16)(value * SDL_JOYSTICK_AXIS_MAX));
  }
  return 0;
}

static int unplug(lua_State *L) {
  for (int device = SDL_NumJoysticks() - 1; device >= 0; device--) {
    if (SDL_JoystickGetDeviceInstanceID(device) == luaL_checkinteger(L, 1))
      SDL_JoystickDetachVirtual(device);
  }
  return 0;
}

static int finish(lua_State *L) {
  (void)L;
  SDL_QuitSubSystem(SDL_INIT_GAMECONTROLLER);
  return 0;
}

int luaopen_virtual_pad(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"plug", plug}, {"set", set}, {"unplug", unplug}, {"finish", finish}, {0}};
  luaL_newlib(L, functions);
  return 1;
}
