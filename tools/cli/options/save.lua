-- --save.
local option = {}

function option.define(parser) parser:option("--save", "Save the game when the run ends."):argname "FILE" end

function option.finish(session)
  if session.arguments.save then return session.world:save(session.arguments.save) end
end

return option
