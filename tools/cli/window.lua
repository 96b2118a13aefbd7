-- Shows a session in the viewer's window.
local host = require "kipup.cli.host"
local sessions = require "kipup.cli.session"
local viewer = require "kipup.debug.viewer"

local window = {}

---@param parser table
function window.define(parser) parser:flag("--paused", "Begin paused.") end

---A source for the window that runs the session's ticks. Its world is always the session's.
---@param session kipup.cli.Session
---@param ticks? integer The most to run.
---@return kipup.viewer.Source
function window.source(session, ticks)
  local last = session.world.tick + (ticks or math.huge)
  local source = setmetatable({ pausable = true }, {
    __index = function(_, key) return key == "world" and session.world or nil end,
  })
  function source.idle() session:update() end
  function source.is_closing() return host.is_interrupted() end
  function source.advance()
    if session.over or session.world.tick >= last then return false end
    session:step()
    return true
  end
  return source
end

---Runs until the window closes.
---@param session kipup.cli.Session
---@param source kipup.viewer.Source
---@param name string For the title.
function window.show(session, source, name)
  local arguments = session.arguments
  local options = {
    title = name .. " - kipup", size = arguments.size, layers = arguments.layers, paused = arguments.paused,
  }
  host.catch_interrupts()
  sessions.expect(sessions.expect(viewer "play").source(source, options))
end

return window
