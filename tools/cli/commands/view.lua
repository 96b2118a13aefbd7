local sessions = require "kipup.cli.session"
local window = require "kipup.cli.window"

local command = { summary = "Watch a recording in a window, and seek in it." }

---@param parser table
function command.define(parser)
  window.define(parser)
  sessions.define_replay(parser)
end

---@param replay kipup.Replay
---@return string
local function describe(replay)
  local difference = replay.difference
  if difference then return ("differs from tick %d: %s"):format(difference.tick, difference.detail) end
  return replay.unverified and "unverified recording" or "recording"
end

---@param arguments table
---@return integer
function command.main(arguments)
  local session = sessions.open_replay(arguments)
  local source, replay = window.source(session), session.replay --[[@as kipup.Replay]]
  source.first_tick, source.last_tick = replay.first_tick, replay.last_tick
  function source.status() return describe(replay) end
  function source.seek(_, tick) session:seek(tick) end
  window.show(session, source, arguments.recording)
  session.failures = 0 -- A script error that was recorded is part of the show.
  return session:finish()
end

return command
