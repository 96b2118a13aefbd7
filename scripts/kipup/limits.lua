-- The limits that stop a runaway script.
local check = require "kipup.check"
local core = require "kipup.core"

---@class kipup.Limits
---@field time? number Seconds of processor time that a script may run without waiting.
---@field memory? number Megabytes that the whole Lua state may hold.

local OPTIONS = { time = check.between(0.001, 3600), memory = check.between(1, 1 << 30) }

---Sets the limits for every world of this Lua state. One that is left out is lifted.
---@param limits? kipup.Limits
---@return true? ok, "unsupported"? code, string? detail
return function(limits)
  limits = check.options("kipup.set_limits", limits, OPTIONS)
  return core.set_limits(limits.time or 0, math.floor((limits.memory or 0) * (1 << 20)))
end
