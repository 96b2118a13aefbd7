-- Reads what encode.lua wrote. The bytes are untrusted: whatever is wrong with them raises an error.
local core = require "kipup.core"
local refusal = require "kipup.storage.refusal"
local values = require "kipup.values"

local unpack, vec3, new_quat = string.unpack, core.api.vec3, core.api.quat.new

local decode = {}

local DEEPEST_OBJECTS = 100

-- What stands for an object until it is revived: { kind =, data = }.
local Stub = { __name = "stub" }

local function malformed(what) refusal.raise("corrupt", "its data is malformed (%s)", what) end

local SIZES = { c1 = 1, B = 1, ["<I4"] = 4, ["<f"] = 4, ["<i8"] = 8, ["<d"] = 8 }

-- Moves past some bytes, and gives where they start.
local function advance(reader, size)
  local at = reader.at
  reader.at = at + size
  if reader.at > #reader.bytes + 1 then malformed "it ends within a value" end
  return at
end

local function take(reader, format) return (unpack(format, reader.bytes, advance(reader, SIZES[format]))) end

local READERS = {
  n = function() return nil end,
  t = function() return true end,
  f = function() return false end,
  b = function(reader) return take(reader, "B") end,
  i = function(reader) return take(reader, "<i8") end,
  d = function(reader) return take(reader, "<d") end,
  v = function(reader) return vec3(take(reader, "<f"), take(reader, "<f"), take(reader, "<f")) end,
  q = function(reader)
    return new_quat { take(reader, "<f"), take(reader, "<f"), take(reader, "<f"), take(reader, "<f") }
  end,
  s = function(reader)
    local first = advance(reader, take(reader, "<I4"))
    table.insert(reader.strings, reader.bytes:sub(first, reader.at - 1))
    return reader.strings[#reader.strings]
  end,
  r = function(reader) return reader.strings[take(reader, "<I4")] or malformed "no such string" end,
  ["@"] = function(reader) return reader.nodes[take(reader, "<I4")] or malformed "no such node" end,
}

local function read_value(reader) return (READERS[take(reader, "c1")] or malformed "an unknown tag")(reader) end

local function read_node(reader, node)
  local tag = take(reader, "c1")
  if tag == "O" then
    node.kind, node.data = read_value(reader), read_value(reader)
    if type(node.kind) ~= "string" then malformed "an object of no kind" end
    return setmetatable(node, Stub)
  end
  if tag ~= "T" then malformed "an unknown tag" end
  local length, others = take(reader, "<I4"), take(reader, "<I4")
  for index = 1, length do
    node[index] = read_value(reader)
  end
  for _ = 1, others do
    local key = read_value(reader) --[[@as any]]
    if key == nil or key ~= key then malformed "a key that is nil or NaN" end
    node[key] = read_value(reader)
  end
end

---The root table, with a stub in the place of each object.
---@param bytes string
---@return table
function decode.graph(bytes)
  local reader = { bytes = bytes, at = 1, strings = {}, nodes = {} }
  local count = take(reader, "<I4")
  if count == 0 or count * 7 > #bytes then malformed "a wrong count of nodes" end
  for number = 1, count do
    reader.nodes[number] = {}
  end
  for _, node in ipairs(reader.nodes) do
    read_node(reader, node)
  end
  if reader.at ~= #bytes + 1 then malformed "bytes left over" end
  if getmetatable(reader.nodes[1]) then malformed "a root that is no table" end
  return reader.nodes[1]
end

local revive_within

local function make_object(reviver, stub, depth)
  local saver = reviver.savers[stub.kind]
  if not (saver and saver.restore) then
    refusal.raise("incompatible", "it holds an unknown kind of object, %s", core.describe(stub.kind))
  end
  if stub.begun or depth > DEEPEST_OBJECTS then malformed "objects that contain each other" end
  stub.begun = true
  local holder = { stub.data }
  if not saver.is_shell then revive_within(reviver, holder, depth + 1) end
  if saver.check then saver.check("a saved " .. stub.kind, "data", holder[1]) end
  stub.object, stub.made = saver.restore(reviver.world, holder[1]), true
  table.insert(reviver.made, { saver = saver, object = stub.object, holder = holder })
end

-- Gives what belongs in a value's place, and notes a table as still to be visited.
local function revived(reviver, value, unvisited, depth)
  if type(value) ~= "table" then return value end
  if getmetatable(value) == Stub then
    if not value.made and value.data ~= nil then make_object(reviver, value, depth) end
    return value.object
  end
  if not (reviver.seen[value] or getmetatable(value)) then
    reviver.seen[value], unvisited[#unvisited + 1] = true, value
  end
  return value
end

function revive_within(reviver, root, depth)
  local unvisited = { root }
  for _, node in ipairs(unvisited) do
    for _, key in ipairs(values.sorted_keys(node)) do
      local new_key, value = revived(reviver, key, unvisited, depth), revived(reviver, node[key], unvisited, depth)
      node[key] = nil
      if new_key ~= nil then node[new_key] = value end
    end
  end
end

---Turns stubs into objects. A saver that `is_shell` gets its data raw in `restore` and whole in
---`finish`, so objects of its kind may refer to each other.
---@class kipup.Reviver
---@field world kipup.World
---@field made table[]
local Reviver = {}
Reviver.__index = Reviver

---@param value any
---@return any
function Reviver:revive(value)
  local holder = { value }
  revive_within(self, holder, 0)
  return holder[1]
end

---Completes the shells, and then lets the other savers finish.
function Reviver:finish()
  local made = self.made
  for _, entry in ipairs(made) do
    if entry.saver.is_shell then revive_within(self, entry.holder, 0) end
  end
  for _, shells in ipairs { true, false } do
    for _, entry in ipairs(made) do
      local finish = (entry.saver.is_shell or false) == shells and entry.object ~= nil and entry.saver.finish
      if finish then finish(self.world, entry.object, entry.holder[1]) end
    end
  end
end

---@param world kipup.World
---@param savers table<string, kipup.Saver>
---@return kipup.Reviver
function decode.reviver(world, savers)
  return setmetatable({ world = world, savers = savers, seen = {}, made = {} }, Reviver)
end

return decode
