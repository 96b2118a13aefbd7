-- Curves from 0 to 1, for tweens.
local core = require "kipup.core"

---@alias kipup.Ease "linear"|"in"|"out"|"in_out"|"sine"|"back"|fun(fraction: number): number

local OVERSHOOT = 1.70158 -- Penner's constant, which passes the goal by a tenth.

---@type table<string, fun(fraction: number): number>
return {
  linear = function(fraction) return fraction end,
  ["in"] = function(fraction) return fraction * fraction end,
  out = function(fraction) return fraction * (2 - fraction) end,
  in_out = function(fraction) return fraction * fraction * (3 - 2 * fraction) end,
  sine = function(fraction) return (1 - core.math.cos(math.pi * fraction)) / 2 end,
  back = function(fraction)
    local left = fraction - 1
    return 1 + left * left * ((OVERSHOOT + 1) * left + OVERSHOOT)
  end,
}
