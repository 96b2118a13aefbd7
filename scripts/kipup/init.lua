-- The `kipup` table: the native API, widened by every ability and extension.
local core = require "kipup.core"

for _, name in ipairs(core.modules) do
  if name:find("^kipup%.abilities%.") or name:find("^kipup%.extensions%.") then require(name) end
end

return core.api
