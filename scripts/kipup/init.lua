-- The `kipup` table: the native API and the scripting library, widened by every ability and extension.
local core = require "kipup.core"

---@class kipup
local kipup = core.api

kipup.behaviour = require("kipup.behaviour").new
kipup.signal = require("kipup.tasks.signal").new
kipup.world = require("kipup.world").new
kipup.set_limits = require("kipup.limits").set
require "kipup.actor"

for _, name in ipairs(core.modules) do
  if name:find "^kipup%.abilities%." or name:find "^kipup%.extensions%." then require(name) end
end

return kipup
