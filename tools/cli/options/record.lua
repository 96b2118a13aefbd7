-- --record.
local recorders = setmetatable({}, { __mode = "k" })

local option = {}

function option.define(parser, command)
  if command ~= "replay" then parser:option("--record", "Record the run, for kipup replay."):argname "FILE" end
end

function option.open(session)
  local arguments = session.arguments
  if not arguments.record or session.replay then return end
  local options = { game = arguments.game, args = arguments.args, save = session.save }
  local recorder, _, detail = session.world:record(arguments.record, options)
  recorders[session] = recorder or error(detail, 0)
end

function option.finish(session)
  if recorders[session] then return recorders[session]:close() end
end

return option
