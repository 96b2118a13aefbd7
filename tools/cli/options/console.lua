-- --console: runs the Lua that is typed on stdin, between ticks.
local host = require "kipup.cli.host"

local option = {}

local MOST_BYTES = 1 << 20

local unread, statement, is_open = "", "", true

function option.define(parser, command)
  if command ~= "replay" then parser:flag("--console", "Run Lua typed on stdin, while the game goes on.") end
end

function option.open(session)
  if not session.arguments.console then return end
  session.in_real_time = true
  print "console: try world:actors(), actor(1).memory, or world:send 'quit'"
end

local function take_line(world, line)
  statement = statement .. line .. "\n"
  local results, code, detail = world:evaluate(statement)
  if code == "incomplete" and line:find "%S" and #statement < MOST_BYTES then return end
  statement = ""
  if not results then io.stderr:write(detail, "\n") end
  if results and results ~= "" then print(results) end
end

function option.update(session)
  if not (session.arguments.console and is_open) then return end
  local typed = host.read_input()
  if typed == "" then return end
  is_open = typed ~= nil
  local lines, rest = (unread .. (typed or "\n\n")):match "^(.*\n)(.*)$"
  unread = (rest or unread .. typed):sub(1, MOST_BYTES)
  for line in (lines or ""):gmatch "(.-)\r?\n" do
    if not session.world.closed and (line ~= "" or statement ~= "") then take_line(session.world, line) end
  end
end

return option
