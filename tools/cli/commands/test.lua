local kipup = require "kipup"

local command = { summary = "Run busted, on the Lua that kipup is built for.", passes_on = true }

local LIMITS = { time = 5, memory = 2048 }

function command.define(parser)
  parser:option("--record", "Leave a recording of each failing test in this folder."):argname "DIR"
  parser:argument("rest", "For busted, such as a spec file or --filter=PATTERN."):argname "ARGS":args "*"
end

local function take_record_option(words)
  for place, word in ipairs(words) do
    local folder = word:match "^%-%-record=(.+)"
    if word == "--record" then folder = table.remove(words, place + 1) or error("--record needs a folder", 0) end
    if folder then
      table.remove(words, place)
      return folder
    end
  end
end

function command.main(arguments)
  local found, run_busted = pcall(require, "busted.runner")
  if not found then error("busted is not installed for Lua 5.4 (try the package lua-busted, or luarocks)", 0) end
  local folder, load_testing = take_record_option(arguments.rest), package.preload["kipup.testing"]
  package.preload["kipup.testing"] = function(...)
    local testing = load_testing(...)
    testing.recordings = folder or testing.recordings
    return testing
  end
  kipup.set_limits(LIMITS)
  rawset(_G, "arg", { [0] = "kipup test", "--ignore-lua", table.unpack(arguments.rest) })
  run_busted { standalone = false } -- It exits by itself if a test fails.
  return 0
end

return command
