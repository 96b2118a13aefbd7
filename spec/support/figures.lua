-- Writes glTF files of a skeleton with no skin, in the style of several tools.
local json = require "dkjson"

local figures = {}

-- In centimetres, facing +Z, with its left at +X. Each row: a key, its parent, and where it is.
local TRUNK = {
  { "hips", nil, 0, 100, 0 },
  { "spine", "hips", 0, 110, 0 },
  { "upper_spine", "spine", 0, 130, 0 },
  { "neck", "upper_spine", 0, 148, 0 },
  { "head", "neck", 0, 156, 0 },
}
local SIDE = {
  { "collar", "upper_spine", 4, 144, 0 },
  { "upper_arm", "collar", 18, 144, 0 },
  { "forearm", "upper_arm", 46, 144, 0 },
  { "hand", "forearm", 72, 144, 0 },
  { "finger", "hand", 81, 144, 0 },
  { "thigh", "hips", 10, 94, 0 },
  { "shin", "thigh", 10, 51, 0 },
  { "foot", "shin", 10, 8, 0 },
  { "toe", "foot", 10, 1, 13 },
}

-- `name_of(key, side)` names each bone; the side is "left", "right" or nil. `root` is the node that
-- holds them all. With `raises`, there is a clip that lifts the hips by so many centimetres.
function figures.gltf(name_of, root, raises)
  root.name, root.children, root.at = "Armature", {}, { 0, 0, 0 }
  local nodes, found = { root }, {}
  local function add(row, side)
    local parent = found[(side or "") .. (row[2] or "")] or found[row[2]] or root
    local at = { side == "right" and -row[3] or row[3], row[4], row[5] }
    local offset = { at[1] - parent.at[1], at[2] - parent.at[2], at[3] - parent.at[3] }
    parent.children = parent.children or {}
    table.insert(parent.children, #nodes)
    nodes[#nodes + 1] = { name = name_of(row[1], side), translation = offset, at = at }
    found[(side or "") .. row[1]] = nodes[#nodes]
  end
  for _, row in ipairs(TRUNK) do
    add(row)
  end
  for index = 0, 2 * #SIDE - 1 do
    add(SIDE[index % #SIDE + 1], index < #SIDE and "left" or "right")
  end
  local file = { asset = { version = "2.0" }, scene = 0, scenes = { { nodes = { 0 } } }, nodes = nodes }
  local keys = ("<ffffffff"):pack(0, 1, 0, 100, 0, 0, 100 + (raises or 0), 0)
  file.buffers = { { byteLength = #keys } }
  file.bufferViews = { { buffer = 0, byteLength = 8 }, { buffer = 0, byteOffset = 8, byteLength = 24 } }
  file.accessors = {
    { bufferView = 0, componentType = 5126, count = 2, type = "SCALAR", min = { 0 }, max = { 1 } },
    { bufferView = 1, componentType = 5126, count = 2, type = "VEC3" },
  }
  local channel = { sampler = 0, target = { node = 1, path = "translation" } }
  file.animations = raises and { { name = "Take 1", channels = { channel }, samplers = { { input = 0, output = 1 } } } }
  local text = json.encode(file)
  text = text .. (" "):rep(-#text % 4)
  local chunks = ("<I4c4"):pack(#text, "JSON") .. text .. ("<I4c4"):pack(#keys, "BIN") .. keys
  return ("<c4I4I4"):pack("glTF", 2, 12 + #chunks) .. chunks
end

return figures
