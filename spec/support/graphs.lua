-- Changes the insides of saves and recordings, and makes their checksums good again.
local container = require "kipup.storage.container"
local decode = require "kipup.storage.decode"
local encode = require "kipup.storage.encode"
local values = require "kipup.values"

local graphs = {}

-- In the same order each time. An object is a table of `kind` and `data`.
function graphs.tables_within(root)
  local nodes, seen = { root }, { [root] = true }
  for _, node in ipairs(nodes) do
    for _, key in ipairs(values.sorted_keys(node)) do
      local value = node[key]
      if type(value) == "table" and not seen[value] then nodes[#nodes + 1], seen[value] = value, true end
    end
  end
  return nodes
end

local function data_of(object) return object.data end

-- A payload, after change(root).
function graphs.rewrite(payload, change)
  local root, savers = decode.graph(payload), {}
  local nodes = graphs.tables_within(root)
  change(root)
  for _, node in ipairs(nodes) do
    if getmetatable(node) then
      local kind = tostring(node.kind)
      savers[kind] = { save = data_of }
      setmetatable(node, { __name = kind })
    end
  end
  return encode(root, savers, "root")
end

function graphs.seal(format, payloads)
  local head, checksum = container.head(format)
  local blocks = { head }
  for index, payload in ipairs(payloads) do blocks[index + 1], checksum = container.block(payload, checksum) end
  return table.concat(blocks)
end

return graphs
