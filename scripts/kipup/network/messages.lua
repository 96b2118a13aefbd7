-- The layouts of the server's "M" messages. Each is a list: a name, then its values.
local check = require "kipup.check"
local codec = require "kipup.network.codec"
local schema = require "kipup.storage.schema"

local messages = {}

local optional, record = schema.optional, schema.record

local id = check.that("an entity's id", function(value)
  return math.type(value) == "integer" and value >= 0 and value < 1 << 14
end)

local function anything() end

---A kind and a definition. The functions that make shapes check the rest.
---@type kipup.Check
local function shape(where, name, value)
  record { check.string, schema.table }(where, name, value)
  if value[1] == "compound" then schema.list(record { shape = shape })(where, name, value[2]) end
end

local body = record { shape = shape, options = schema.table }

local character = record {
  options = schema.table,
  behaviour = optional(check.string),
  tags = optional(schema.list(check.string)),
}

local ID, STATE = { "id", id }, { "state", check.string }
local VELOCITY, SPIN = { "velocity", check.vec3 }, { "spin", check.vec3 }

---@type table<string, { [1]: string, [2]: kipup.Check }[]>
local LAYOUTS = {
  welcome = { { "player", schema.count }, { "interval", check.between(1, 1000) } },
  you = { { "id", optional(id) } },
  own = { ID, { "epoch", schema.count }, { "tick", schema.count }, VELOCITY, SPIN, { "place", check.vec3 } },
  disown = { ID, { "reason", check.string } },
  shove = { ID, VELOCITY, SPIN },
  body = { ID, STATE, { "description", body } },
  character = { ID, STATE, { "description", character } },
  vanished = { ID },
  left_level = { { "index", schema.count } },
  state = { ID, STATE },
  memory = { ID, { "field", check.string }, { "value", anything } },
  animate = { ID, { "method", check.string }, { "clip", anything }, { "options", anything } },
}

---@param name string
---@param ... any
---@return string
function messages.write(name, ...) return "M" .. assert(codec.encode { name, ... }) end

---Gives a message's name and values, or raises an error that names the one that is wrong.
---@param message table
---@return string name, any ...
function messages.read(message)
  local name = message[1]
  local layout = LAYOUTS[name] or error("it is of no known kind", 0)
  for place, field in ipairs(layout) do field[2](name, field[1], message[place + 1]) end
  return table.unpack(message, 1, #layout + 1)
end

return messages
