-- Changes that random bytes seldom make: to a number as a number, and to a value within a graph.
local graphs = require "spec.support.graphs"
local kipup = require "kipup"
local pick = require("spec.fuzz.support").pick
local values = require "kipup.values"

local mutations = {}

local FLOATS = { 0.0, -0.0, 1.0, -1.0, 0.5, 1e-7, 1e-30, 1e3, 999999.0, -999999.0, 2e6, 3e38, 0 / 0, 1 / 0, -1 / 0 }
local INTEGERS = {
  0, 1, 2, 3, 16, 64, 255, 4096, 65535, -1, -2, 1 << 28, (1 << 31) - 1, 1 << 31, (1 << 32) - 1, 1 << 53,
  math.maxinteger, math.mininteger,
}

local function nudged(number)
  if math.type(number) == "integer" then return pick { number + 1, number - 1, -number, pick(INTEGERS) } end
  return pick { number + math.random() * 2 - 1, number * (1 + 1e-7), number * 100, -number, pick(FLOATS) }
end

local function splice(bytes, at, size, new) return bytes:sub(1, at - 1) .. new .. bytes:sub(at + size) end

-- Changes some bytes that read as a likely number.
function mutations.packed_number(bytes)
  for _ = 1, #bytes >= 8 and 20 or 0 do
    local format, at = pick { "<f", "<d", "<i4", "<i2" }, math.random(#bytes - 7)
    local number, size = format:unpack(bytes, at), format:packsize()
    if math.abs(number) > 1e-3 and math.abs(number) < 1e4 or number == 0 and math.random(8) == 1 then
      local new = nudged(number)
      return splice(bytes, at, size, (math.type(new) == "integer" and "<j" or format):pack(new):sub(1, size))
    end
  end
end

function mutations.written_number(text)
  local first, last = text:find("%-?[%d.]+", math.random(#text + 1))
  local number = first and tonumber(text:sub(first, last))
  return number and splice(text, first, last - first + 1, tostring(nudged(number)))
end

local function changed_value(value, nodes)
  local kind = math.random(2) == 1 and kipup.type(value)
  if kind == "number" then return nudged(value) end
  if kind == "string" and #value > 16 then return mutations.packed_number(value) end
  if kind == "vec3" then return kipup.vec3(pick { 0, 1e-20, 1, 999999, 1e30 }, value.y, -value.x) end
  if kind == "boolean" then return not value end
  local other = pick(nodes)
  local keys = values.sorted_keys(other)
  local choices = { pick(nodes), other[keys[1] and pick(keys)], pick(FLOATS), pick(INTEGERS), {}, "", true, false }
  return choices[math.random(#choices + 1)]
end

-- Replaces, removes or adds one value somewhere within a table.
function mutations.within(root)
  local nodes = graphs.tables_within(root)
  local node = pick(nodes)
  local keys = values.sorted_keys(node)
  local key = math.random(10) > 1 and keys[1] and pick(keys) or pick { 1, #keys + 1, "n", "position", pick(nodes) }
  node[key] = changed_value(node[key], nodes)
  return root
end

-- The same for the payload of a save or a recording.
function mutations.graph(payload)
  local changed, bytes = pcall(graphs.rewrite, payload, mutations.within)
  return changed and bytes or nil
end

-- An input with several parts has each after its size.
function mutations.join(parts)
  local packed = {}
  for index, part in ipairs(parts) do packed[index] = ("<s2"):pack(part:sub(1, 0xFFFF)) end
  return table.concat(packed)
end

function mutations.split(bytes)
  local parts, at = {}, 1
  while at < #bytes do
    local size = ("<I2"):unpack(bytes, at)
    parts[#parts + 1], at = bytes:sub(at + 2, at + 1 + size), at + 2 + size
  end
  return parts
end

-- Changes one part with `change`, or now and then drops one or repeats it elsewhere.
function mutations.one_part(bytes, change)
  local parts, roll = mutations.split(bytes), math.random(10)
  if not parts[1] then return nil end
  local index = math.random(#parts)
  if roll == 1 then
    table.remove(parts, index)
  elseif roll == 2 then
    table.insert(parts, index, pick(parts))
  else
    parts[index] = change(parts[index]) or parts[index]
  end
  return mutations.join(parts)
end

return mutations
