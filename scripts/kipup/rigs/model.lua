-- A model file's bones and clips, on their way to a skeleton. Bones have no scale, so the file's is
-- multiplied into their positions.
local check = require "kipup.check"
local clips = require "kipup.rigs.clips"
local importer = require "kipup.importer"
local kipup = require("kipup.core").api

local vec3, quat = kipup.vec3, kipup.quat

local models = {}

local MAX_NODES = 511 -- A skeleton holds one more, the origin.
local POSITION_KEY = "=ffff"

---@class kipup.ModelNode
---@field name string Unlike every other.
---@field parent? kipup.ModelNode
---@field joints kipup.ModelNode[] The nearest nodes below it that are joints.
---@field is_joint boolean False for what only groups, pivots or hangs from joints.
---@field position kipup.vec3 Within the parent, in metres.
---@field rotation kipup.quat Within the parent.
---@field unit number The metres in one unit of its position keys.
---@field at kipup.vec3 In the file's frame.

---@class kipup.Model
---@field nodes kipup.ModelNode[] Parents first.
---@field by_name table<string, kipup.ModelNode>
---@field clips table[]
---@field corners kipup.vec3[] Of the box round its skin, or none.

---Marks the joints, what they hang from and what hangs from them. In a file with no skin, what
---moves counts as a joint; if nothing does, every node.
local function mark_wanted(file)
  local moved, has_skin = {}, file.lower ~= nil
  for _, clip in ipairs(file.clips) do
    for _, track in ipairs(clip.tracks) do
      moved[track.node] = true
    end
  end
  for _, node in ipairs(file.nodes) do
    local parent = file.nodes[node.parent]
    node.hangs = node.skins or not has_skin and (moved[node.name] or not next(moved)) or parent and parent.hangs
    node.is_joint = (node.skins or not has_skin and node.hangs) and not node.name:find("$AssimpFbx$", 1, true)
    local above = node.hangs and node
    while above and not above.wanted do
      above.wanted, above = true, file.nodes[above.parent]
    end
  end
end

local function unused_name(model, name)
  name = name == "" and "node" or name:sub(1, 120)
  local unique, number = name, 1
  while model.by_name[unique] do
    number = number + 1
    unique = ("%s#%d"):format(name, number)
  end
  return unique
end

local function add_node(model, raw, parent)
  local unit = parent and parent.unit * parent.scale or 1
  local node = { parent = parent, joints = {}, is_joint = raw.is_joint or false, unit = unit, scale = raw.scale }
  node.name = unused_name(model, raw.name)
  node.position, node.rotation = vec3(raw.position) * unit, quat.new(raw.rotation)
  node.at = parent and parent.at + parent.turn * node.position or node.position
  node.turn = parent and parent.turn * node.rotation or node.rotation
  local above = parent
  while above and not above.is_joint do
    above = above.parent
  end
  if above and node.is_joint then table.insert(above.joints, node) end
  model.nodes[#model.nodes + 1], model.by_name[node.name] = node, node
  return node
end

---@param where string
---@param path string
---@return kipup.Model
function models.read(where, path)
  local file = importer.read(where, "read_rig", path)
  local model = { nodes = {}, by_name = {}, clips = file.clips, corners = {} }
  if file.lower then model.corners = { vec3(file.lower), vec3(file.upper) } end
  mark_wanted(file)
  for _, raw in ipairs(file.nodes) do
    local parent = file.nodes[raw.parent]
    if raw.wanted then
      local added, result = pcall(add_node, model, raw, parent and parent.node)
      if not added then check.fail(where, "cannot load '%s': the scale of %q is out of range", path, raw.name) end
      raw.node = result
    end
    if #model.nodes > MAX_NODES then check.fail(where, "cannot load '%s': it has over %d bones", path, MAX_NODES) end
  end
  return model
end

---Whether a node hangs from another, at any depth.
---@param node? kipup.ModelNode
---@param ancestor kipup.ModelNode
---@return boolean
function models.hangs_from(node, ancestor)
  repeat
    node = node and node.parent
  until node == nil or node == ancestor
  return node ~= nil
end

---A skeleton whose first bone, "origin", carries the whole model into kipup's frame.
---@param model kipup.Model
---@param frame { turn: kipup.quat, shift: kipup.vec3, scale: number } Applied in that order.
---@return kipup.Skeleton
function models.skeleton(model, frame)
  local origin = unused_name(model, "origin")
  local bones = { { name = origin, position = frame.shift * frame.scale, rotation = frame.turn } }
  for index, node in ipairs(model.nodes) do
    local parent = node.parent and node.parent.name or origin
    local position = node.position * frame.scale
    bones[index + 1] = { name = node.name, parent = parent, position = position, rotation = node.rotation }
  end
  return kipup.skeleton(bones)
end

local function scale_keys(keys, factor)
  if factor == 1 then return keys end
  local scaled = {}
  for start = 1, #keys, POSITION_KEY:packsize() do
    local time, x, y, z = POSITION_KEY:unpack(keys, start)
    scaled[#scaled + 1] = POSITION_KEY:pack(time, x * factor, y * factor, z * factor)
  end
  return table.concat(scaled)
end

---One of a model's clips, for a skeleton with bones of the same names. Other tracks are left out.
---@param where string
---@param model kipup.Model
---@param raw table One of `model.clips`.
---@param target { skeleton: kipup.Skeleton, scale: number, name: string }
---@return kipup.Clip? # Nil if it moves none of the skeleton's bones.
function models.clip(where, model, raw, target)
  local tracks, taken = {}, {}
  for _, track in ipairs(raw.tracks) do
    local node = model.by_name[track.node]
    local bone = node and target.skeleton:find(node.name)
    if bone and not taken[bone] then
      local positions = scale_keys(track.positions, node.unit * target.scale)
      tracks[#tracks + 1], taken[bone] = { bone = bone, positions = positions, rotations = track.rotations }, true
    end
  end
  if #tracks == 0 then return nil end
  local packed = { skeleton = target.skeleton, name = target.name, duration = raw.duration, tracks = tracks }
  return clips.unpack(where, packed)
end

return models
