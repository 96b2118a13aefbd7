-- Values as bytes: nil, booleans, numbers, strings, vectors, rotations, tables of them, and
-- references to what is replicated. What it reads is untrusted, and can only ever become data.
local core = require "kipup.core"
local values = require "kipup.values"

local pack, unpack, sub, kind_of = string.pack, string.unpack, string.sub, core.api.type
local vec3, new_quat = core.api.vec3, core.api.quat.new

local codec = {}

local DEEPEST = 16
local REFERENCES = { Actor = "A", Character = "C", Body = "B" }

---Gives the id under which an actor, a character or a body is replicated, if it is.
---@alias kipup.core.Namer fun(object: any): integer?

---Gives what an id stands for, as an "A"ctor, a "C"haracter or a "B"ody.
---@alias kipup.core.Finder fun(id: integer?, kind: string): any

---@param value any
---@param kind string
---@return string?
local function encode_simple(value, kind)
  if kind == "nil" then return "0" end
  if kind == "boolean" then return value and "T" or "F" end
  if kind == "string" then return #value < 256 and pack("<c1s1", "s", value) or pack("<c1s4", "S", value) end
  if kind == "vec3" then return pack("<c1fff", "v", value:unpack()) end
  if kind == "quat" then return pack("<c1ffff", "q", value:unpack()) end
  if math.type(value) == "integer" then
    return value >= 0 and value < 256 and pack("<c1B", "b", value) or pack("<c1j", "i", value)
  end
  if kind == "number" and value - value == 0 then return pack("<c1d", "d", value) end
end

---@param parts string[]
---@param value any
---@param name_of kipup.core.Namer?
---@param depth integer
---@return string? fault The path to a value that cannot be sent, and what is wrong with it.
local function encode(parts, value, name_of, depth)
  local kind = kind_of(value)
  local simple = encode_simple(value, kind)
  if not simple and name_of and REFERENCES[kind] then
    local id = name_of(value)
    simple = id and pack("<c1I2", REFERENCES[kind], id) or "0"
  end
  parts[#parts + 1] = simple
  if simple then return nil end
  if not values.is_data(value) then return (" is %s, which cannot be sent"):format(core.describe(value)) end
  if depth == DEEPEST then return (" is in a cycle, or more than %d tables deep"):format(DEEPEST) end
  local contents = values.contents(value)
  local keys = values.sorted_keys(contents)
  parts[#parts + 1] = pack("<c1I4", "t", #keys)
  for _, key in ipairs(keys) do
    local fault = encode(parts, key, name_of, depth + 1) or encode(parts, contents[key], name_of, depth + 1)
    if fault then return values.path_step(key) .. fault end
  end
end

---@param value any
---@param name_of? kipup.core.Namer
---@return string? bytes, string? fault
function codec.encode(value, name_of)
  local parts = {}
  local fault = encode(parts, value, name_of, 0)
  if fault then return nil, fault end
  return table.concat(parts)
end

local CONSTANTS = { T = true, F = false }
local FORMATS = { s = "<s1", S = "<s4", b = "<B", i = "<j", d = "<d" }

---Raises an error for bytes that are not a value.
---@param bytes string
---@param at integer
---@param find kipup.core.Finder?
---@param depth integer
---@return any value, integer after
local function decode(bytes, at, find, depth)
  local tag = sub(bytes, at, at)
  at = at + 1
  if tag == "0" or CONSTANTS[tag] ~= nil then return CONSTANTS[tag], at end
  if FORMATS[tag] then
    local value, after = unpack(FORMATS[tag], bytes, at)
    assert(tag ~= "d" or value - value == 0)
    return value, after
  end
  if tag == "v" then
    local x, y, z = unpack("<fff", bytes, at)
    return vec3(x, y, z), at + 12
  elseif tag == "q" then
    local x, y, z, w = unpack("<ffff", bytes, at)
    return new_quat(x, y, z, w), at + 16
  elseif find and (tag == "A" or tag == "C" or tag == "B") then
    return find(unpack("<I2", bytes, at), tag), at + 2
  end
  assert(tag == "t" and depth < DEEPEST)
  local contents, count = {}, unpack("<I4", bytes, at)
  at = at + 4
  for _ = 1, count do -- Each round reads some bytes, so a false count soon runs out of them.
    local key, value
    key, at = decode(bytes, at, find, depth + 1)
    value, at = decode(bytes, at, find, depth + 1)
    if key ~= nil then contents[key] = value end
  end
  return contents, at
end

---The table that fills `bytes` from `at` to their end, or nil if none does.
---@param bytes string
---@param at integer
---@param find? kipup.core.Finder
---@return table?
function codec.decode_table(bytes, at, find)
  local ok, value, after = pcall(decode, bytes, at, find, 0)
  return ok and after == #bytes + 1 and values.is_plain(value) and value or nil
end

return codec
