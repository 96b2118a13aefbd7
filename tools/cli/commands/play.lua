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

---@param arguments table
---@return integer
function command.main(arguments)
  arguments.watch = true
  local session = sessions.open(arguments)
  local source = window.source(session, arguments.ticks)
  source.playable = true
  function source.controls() return session:game().controls end
  window.show(session, source, arguments.game)
  return session:finish()
end

return command
