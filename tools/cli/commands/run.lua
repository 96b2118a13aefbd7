local convert = require "kipup.cli.convert"
local sessions = require "kipup.cli.session"

local command = { summary = "Run a game with no window, and print what happens." }

local DEFAULT_SECONDS = 60

function command.define(parser)
  parser:option("--ticks", "Stop after this many. By default a minute's worth, or never in real time.")
    :argname "N":convert(convert.integer(0, 1 << 53))
  parser:flag("--watch", "Reload scripts as they are saved. Runs in real time, as does --console.")
  sessions.define(parser, "run")
end

function command.main(arguments)
  local session = sessions.open(arguments)
  local world, in_real_time = session.world, arguments.watch or session.in_real_time
  session:loop(arguments.ticks or not in_real_time and world:ticks_in(DEFAULT_SECONDS) or nil, in_real_time)
  local summary = ("ended at tick %d"):format(world.tick)
  if not world.closed then summary = ("%s with hash %016x"):format(summary, world:hash()) end
  if session.failures > 0 then summary = ("%s; script errors: %d"):format(summary, session.failures) end
  local status = session:finish()
  print(summary)
  return status
end

return command
