-- What the two ends agree on. A message starts with one letter for its kind; docs/multiplayer.md
-- has the layouts. Any change here needs a new KP_PROTOCOL_VERSION.
local check = require "kipup.check"
local codec = require "kipup.network.codec"
local core = require "kipup.core"

local protocol = {
  version = core.protocol_version,

  -- These two keep their layout in every version, so that any two versions can say that they differ.
  HELLO = "<c6I4", -- "Hkipup", the version; then a table.
  REFUSAL = "<c1s1s2", -- "N", a code, a sentence.

  INPUT = "<c1I4I4jdB", -- "I", the newest frame's number, a receipt, the tick on show, a count; then frames.
  REPORT = "<c1I2", -- "R", an entity; then a report of its ragdoll.
  -- "P", the tick, the last frame used, the last one held, the entity or -1; then its state if it stands.
  OWN_STATE = "<c1I4I4I4i2",

  LONGEST_FROM_CLIENT = 4096,
  LONGEST_FROM_SERVER = 16 << 20, -- A body's shape may be a mesh.
  MOST_ARGUMENTS = 64,
  DATAGRAM_OVERHEAD = 40, -- IP, UDP and ENet.
}

---A script's event as a message.
---@param where string
---@param longest integer
---@param name_of kipup.core.Namer
---@param event string
---@param ... any
---@return string
function protocol.event(where, longest, name_of, event, ...)
  check.string(where, "event", event)
  local arguments = table.pack(...)
  if arguments.n > protocol.MOST_ARGUMENTS then
    check.fail(where, "an event takes at most %d arguments, got %d", protocol.MOST_ARGUMENTS, arguments.n)
  end
  arguments.event = event
  local bytes, fault = codec.encode(arguments, name_of)
  if not bytes then check.fail(where, "argument %s", fault) end
  if #bytes >= longest then check.fail(where, "the event takes %d bytes, and the limit is %d", #bytes + 1, longest) end
  return "E" .. bytes
end

---The name of the event in a message, and its arguments as table.pack gives them.
---@param bytes string
---@param find kipup.core.Finder
---@return string?, table?
function protocol.read_event(bytes, find)
  local arguments = codec.decode_table(bytes, 2, find)
  if not arguments or type(arguments.event) ~= "string" or math.type(arguments.n) ~= "integer" then return nil end
  if arguments.n >= 0 and arguments.n <= protocol.MOST_ARGUMENTS then return arguments.event, arguments end
end

---@param ok boolean
---@param ... any
---@return any ...
local function results_if(ok, ...)
  if ok then return ... end
end

---Like string.unpack, but gives nothing for too few bytes.
---@param format string
---@param bytes string
---@param at? integer
---@return any ...
function protocol.read(format, bytes, at) return results_if(pcall(string.unpack, format, bytes, at)) end

return protocol
