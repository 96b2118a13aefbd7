-- The `kipup` table: the native API and the scripting library, widened by every ability and extension.
local core = require "kipup.core"

---@class kipup
local kipup = core.api

---Declares a behaviour. A world knows it by its name.
---@type fun(name: string, options?: kipup.BehaviourOptions): kipup.Behaviour
kipup.behaviour = require("kipup.behaviour").new

---Makes a signal.
---@type fun(): kipup.Signal
kipup.signal = require("kipup.tasks.signal").new

---Sets the limits on the scripts of every world in this Lua state. One that is left out is lifted.
---@type fun(limits?: kipup.Limits): true?, string?, string?
kipup.set_limits = require("kipup.limits").set

kipup.world = require("kipup.world").new
require "kipup.actor"

for _, name in ipairs(core.modules) do
  if name:find "^kipup%.abilities%." or name:find "^kipup%.extensions%." then require(name) end
end

return kipup
