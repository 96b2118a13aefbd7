-- Writes a graph of Lua values as bytes. Tables and objects are numbered nodes, written one after
-- another, so cycles and any depth of nesting need no recursion. docs/saves.md gives the layout.
local core = require "kipup.core"
local refusal = require "kipup.storage.refusal"
local values = require "kipup.values"

local pack, kind_of = string.pack, core.api.type

local function path_of(writer, node)
  local steps = {}
  while not writer.labels[node] and writer.parents[node] do
    local key = writer.keys[node]
    if key ~= nil then table.insert(steps, 1, values.path_step(key)) end
    node = writer.parents[node]
  end
  return (writer.labels[node] or "") .. table.concat(steps)
end

local function refuse(writer, value, parent, key)
  local has_class = type(value) == "table" and kind_of(value) == "table"
  local what = has_class and "a table with a metatable" or core.describe(value)
  local path = path_of(writer, parent) .. (key == nil and "" or values.path_step(key))
  refusal.raise("unsaveable", "%s is %s, which cannot be saved", path, what)
end

local function number_node(writer, value, parent, key)
  if not (values.is_data(value) or writer.savers[kind_of(value)]) then refuse(writer, value, parent, key) end
  local number = #writer.nodes + 1
  writer.nodes[number], writer.numbers[value] = value, number
  writer.parents[value], writer.keys[value] = parent, key
  return number
end

local function encode_integer(value)
  if value >= 0 and value <= 0xFF then return pack("<c1B", "b", value) end
  return pack("<c1i8", "i", value)
end

local function encode_string(writer, text)
  local number = writer.strings[text]
  if number then return pack("<c1I4", "r", number) end
  writer.string_count = writer.string_count + 1
  writer.strings[text] = writer.string_count
  return pack("<c1s4", "s", text)
end

local function encode_value(writer, value, parent, key)
  local kind = type(value)
  if kind == "number" then return math.type(value) == "float" and pack("<c1d", "d", value) or encode_integer(value) end
  if kind == "string" then return encode_string(writer, value) end
  if kind == "boolean" then return value and "t" or "f" end
  if kind == "nil" then return "n" end
  kind = kind_of(value)
  if kind == "vec3" then return pack("<c1fff", "v", value.x, value.y, value.z) end
  if kind == "quat" then return pack("<c1ffff", "q", value.x, value.y, value.z, value.w) end
  return pack("<c1I4", "@", writer.numbers[value] or number_node(writer, value, parent, key))
end

local function write_table(writer, node, out)
  local contents = values.contents(node)
  local keys, length = values.sorted_keys(contents), 0
  while contents[length + 1] ~= nil do
    length = length + 1
  end
  out[#out + 1] = pack("<c1I4I4", "T", length, #keys - length)
  for index = 1, length do
    out[#out + 1] = encode_value(writer, contents[index], node, index)
  end
  for _, key in ipairs(keys) do
    if math.type(key) ~= "integer" or key < 1 or key > length then
      out[#out + 1] = encode_value(writer, key, node, key) .. encode_value(writer, contents[key], node, key)
    end
  end
end

local function write_object(writer, object, out)
  local kind = kind_of(object)
  local saver = writer.savers[kind]
  if saver.label then writer.labels[object] = saver.label(object) end
  out[#out + 1] = "O" .. encode_string(writer, kind) .. encode_value(writer, saver.save(object), object)
end

---Raises a refusal that names the path of any value that cannot be saved.
---@param root table
---@param savers table<string, kipup.Saver>
---@param label string What paths call the root.
---@return string
return function(root, savers, label)
  local writer = { savers = savers, labels = { [root] = label }, string_count = 0 }
  writer.nodes, writer.numbers, writer.parents, writer.keys, writer.strings = { root }, { [root] = 1 }, {}, {}, {}
  local out = { "" }
  for _, node in ipairs(writer.nodes) do
    (values.is_data(node) and write_table or write_object)(writer, node, out)
  end
  out[1] = pack("<I4", #writer.nodes)
  return table.concat(out)
end
