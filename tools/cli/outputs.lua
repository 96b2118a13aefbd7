-- Keeps the files that a command writes from replacing what it reads, or one another.
local files = require "kipup.files"
local output = require "kipup.debug.output"

local outputs = {}

local OPTIONS = { "record", "save", "screenshot", "profile" }

---@param arguments table
---@param input string
---@param role string What the input is, for the message.
---@param except? string The option that may write over it.
function outputs.protect(arguments, input, role, except)
  for _, option in ipairs(OPTIONS) do
    local path = option ~= except and arguments[option]
    if path and files.absolute(path) == files.absolute(input) then
      error(("--%s would replace %s, %s"):format(option, role, input), 0)
    end
  end
end

---Fails now, and not after a long run, if a file could not be written or would replace another.
---@param arguments table
function outputs.check(arguments)
  if arguments.load then outputs.protect(arguments, arguments.load, "the save that is loaded", "save") end
  if arguments.recording then outputs.protect(arguments, arguments.recording, "the recording") end
  for _, option in ipairs(OPTIONS) do
    local path = arguments[option]
    if path then
      outputs.protect(arguments, path, "the file of --" .. option, option)
      local writable, _, detail = output.probe(path)
      if not writable then error(detail, 0) end
    end
  end
end

return outputs
