// core.math: stand-ins for the functions of Lua's math library that call libm. They keep its
// loose arguments, since scripts get them under the stock names.
#include <math.h>

#include "base/elementary.h"
#include "base/open.h"

static int apply(lua_State *L, double (*function)(double)) {
  lua_pushnumber(L, function(luaL_checknumber(L, 1)));
  return 1;
}

static int sine(lua_State *L) { return apply(L, kp_sin); }
static int cosine(lua_State *L) { return apply(L, kp_cos); }
static int tangent(lua_State *L) { return apply(L, kp_tan); }
static int arcsine(lua_State *L) { return apply(L, kp_asin); }
static int arccosine(lua_State *L) { return apply(L, kp_acos); }
static int exponential(lua_State *L) { return apply(L, kp_exp); }

static int arctangent(lua_State *L) {
  double y = luaL_checknumber(L, 1);
  lua_pushnumber(L, kp_atan2(y, luaL_optnumber(L, 2, 1)));
  return 1;
}

// A whole power of the base must give its exponent exactly: scripts round log(1000, 10) down.
static double logarithm_in_base(double value, double base) {
  double quotient = kp_log(value) / kp_log(base);
  double whole = floor(quotient + 0.5);
  if (!(fabs(quotient - whole) < 1e-9 && fabs(whole) <= 1023)) return quotient;
  double power = 1;
  for (int count = (int)fabs(whole); count > 0; count--) power *= base;
  return (whole < 0 ? 1 / power : power) == value ? whole : quotient;
}

static int logarithm(lua_State *L) {
  if (lua_isnoneornil(L, 2)) return apply(L, kp_log);
  double value = luaL_checknumber(L, 1);
  lua_pushnumber(L, logarithm_in_base(value, luaL_checknumber(L, 2)));
  return 1;
}

void kp_lua_open_math(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"sin", sine},        {"cos", cosine},     {"tan", tangent},
      {"asin", arcsine},    {"acos", arccosine}, {"atan", arctangent},
      {"exp", exponential}, {"log", logarithm},  {0},
  };
  kp_lua_push_core(L, "math");
  luaL_setfuncs(L, functions, 0);
  lua_pop(L, 1);
}
