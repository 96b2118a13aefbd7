local convert = require "kipup.cli.convert"
local sessions = require "kipup.cli.session"
local window = require "kipup.cli.window"

local command = { summary = "Play a game in a window, and reload its scripts as they are saved." }

---@param parser table
function command.define(parser)
  parser:option("--ticks", "Close the window after this many."):argname "N":convert(convert.integer(0, 1 << 53))
  window.define(parser)
  sessions.define(parser, "play")
end

---The server's time cannot be stopped, and every player's actor may have the tag "player".
---@param source kipup.viewer.Source
---@param client kipup.Client
local function follow_client(source, client)
  source.pausable = false
  function source.player() return client.actor end
  function source.status() return client.id and ("player %d"):format(client.id) or client.status end
end

---@param arguments table
---@return integer
function command.main(arguments)
  arguments.watch = true
  local session = sessions.open(arguments)
  local source = window.source(session, arguments.ticks)
  source.playable = true
  function source.controls() return session:game().controls end
  if session.world.client then follow_client(source, session.world.client) end
  window.show(session, source, arguments.game)
  return session:finish()
end

return command
