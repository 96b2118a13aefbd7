-- --connect, which makes the game's world a client of a server.
local address = require "kipup.cli.address"
local kipup = require "kipup"
local sessions = require "kipup.cli.session"

---@type kipup.cli.Option
local option = {}

function option.define(parser, command)
  if command ~= "play" and command ~= "run" then return end
  parser:option("--connect", "Join a server that runs the same game."):argname "HOST:PORT":convert(address)
  parser:option("--token", "The server's join token; or set KIPUP_TOKEN."):argname "TEXT"
  parser:option("--name", "The player's name on the server."):argname "TEXT"
end

---@param session kipup.cli.Session
local function join(session)
  local arguments, world = session.arguments, session.world
  world:join {
    transport = sessions.expect(kipup.connect(arguments.connect)),
    game = arguments.game,
    args = arguments.args,
    token = arguments.token or os.getenv "KIPUP_TOKEN",
    name = arguments.name,
  }
  world:on("disconnected", function() session.over = true end)
end

function option.prepare(session)
  local arguments = session.arguments
  if not arguments.connect then return end
  if arguments.load or arguments.record or arguments.save then
    error("the game is the server's, so --connect takes none of --load, --save and --record", 0)
  end
  session.start, session.in_real_time = join, true
end

function option.finish(session)
  local client = session.world.client
  if not client then return true end
  local code = client.status == "connecting" and "lost" or client.code
  local detail = client.detail or "the server did not answer"
  client:close()
  if code == nil or code == "closed" then return true end
  return nil, code, (detail:gsub("%c", "?")) -- The server's words must not steer the terminal.
end

return option
