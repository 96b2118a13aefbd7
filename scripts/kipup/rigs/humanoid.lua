-- Recognising a humanoid in a model: which bone is which, how it stands, and what its clips are for.
local by_name = require "kipup.rigs.by_name"
local by_shape = require "kipup.rigs.by_shape"
local kipup = require("kipup.core").api
local models = require "kipup.rigs.model"

local vec3, quat = kipup.vec3, kipup.quat

local humanoid = {}

humanoid.PARTS = { "head" }
for _, side in ipairs { "left_", "right_" } do
  for _, part in ipairs { "upper_arm", "forearm", "hand", "thigh", "shin", "foot" } do
    table.insert(humanoid.PARTS, side .. part)
  end
end
table.move({ "pelvis", "chest" }, 1, 2, #humanoid.PARTS + 1, humanoid.PARTS)

local function lowest_above(...)
  local nodes = { ... }
  local candidate, index = nodes[1].parent, 2
  while candidate and nodes[index] do
    if candidate.is_joint and models.hangs_from(nodes[index], candidate) then
      index = index + 1
    else
      candidate, index = candidate.parent, 2
    end
  end
  return candidate
end

local function hips_of(known) return (known.left_thigh.at + known.right_thigh.at) / 2 end

---The trunk bends at the joint of the spine that is nearest the waist.
local function find_chest(known)
  local waist = hips_of(known) * 0.7 + known.head.at * 0.3
  local node, best = lowest_above(known.head, known.left_upper_arm, known.right_upper_arm), nil
  while node and node ~= known.pelvis and not models.hangs_from(known.left_thigh, node) do
    if node.is_joint and (not best or node.at:distance(waist) < best.at:distance(waist)) then best = node end
    node = node.parent
  end
  return best
end

local function first_missing(known, count)
  for index = 1, count do
    if not known[humanoid.PARTS[index]] then return humanoid.PARTS[index] end
  end
end

---Fills in the node of each part that is not known yet.
---@param model kipup.Model
---@param known table<string, kipup.ModelNode>
---@return string? missing A part that could not be found.
function humanoid.recognise(model, known)
  local outer = #humanoid.PARTS - 2
  by_name(model, known)
  if first_missing(known, outer) then by_shape(model, known) end
  if not first_missing(known, outer) then
    known.pelvis = known.pelvis or lowest_above(known.left_thigh, known.right_thigh, known.head)
    known.chest = known.chest or known.pelvis and find_chest(known)
  end
  return first_missing(known, #humanoid.PARTS)
end

local function nearest_axis(direction)
  local x, y, z = math.abs(direction.x), math.abs(direction.y), math.abs(direction.z)
  if y >= x and y >= z then return vec3(0, direction.y < 0 and -1 or 1, 0) end
  return x >= z and vec3(direction.x < 0 and -1 or 1, 0, 0) or vec3(0, 0, direction.z < 0 and -1 or 1)
end

---The heights of the soles and of the crown: from the skin if that is believable, or else from a
---person's proportions.
local function extent(model, known, up)
  local ankle, neck = known.left_foot.at:dot(up), known.head.at:dot(up)
  local span = neck - ankle
  local bottom, top = ankle - 0.055 * span, neck + 0.17 * span
  if not model.corners[1] then return bottom, top end
  local first, second = model.corners[1]:dot(up), model.corners[2]:dot(up)
  local lowest, highest = math.min(first, second), math.max(first, second)
  if lowest < ankle and lowest > ankle - 0.3 * span then bottom = lowest end
  if highest > neck and highest < neck + 1.5 * span then top = highest end
  return bottom, top
end

---How to turn and shift the model so that it stands on the origin and faces -Z.
---@param model kipup.Model
---@param known table<string, kipup.ModelNode>
---@return kipup.quat turn
---@return kipup.vec3 shift
---@return number height
function humanoid.stance(model, known)
  local hips = hips_of(known)
  local up = nearest_axis(known.head.at - hips)
  local right = nearest_axis((known.right_thigh.at - known.left_thigh.at):project_on_plane(up))
  local turn = quat.look(up:cross(right), up):inverse()
  local bottom, top = extent(model, known, up)
  local middle = turn * hips
  return turn, vec3(-middle.x, -bottom, -middle.z), top - bottom
end

local function locate(skeleton, pose, name)
  local bones, rotation, position = skeleton:bones(), quat.identity, kipup.zero
  while name do
    local index = skeleton:find(name)
    position = pose[index].position + pose[index].rotation * position
    rotation, name = pose[index].rotation * rotation, bones[index].parent
  end
  return rotation, position
end

---How far from the origin, on the level, a clip starts with the point between two bones.
---@param clip kipup.Clip
---@param left string
---@param right string
---@return kipup.vec3
function humanoid.offset_in(clip, left, right)
  local pose = clip:sample(0)
  local sum = select(2, locate(clip.skeleton, pose, left)) + select(2, locate(clip.skeleton, pose, right))
  return (sum / 2):project_on_plane(kipup.up)
end

---The motions that a way up serves, by how it lies at first. One that lies on its side serves both.
local function ways_up(clip, chest)
  local skeleton = clip.skeleton
  local rest = locate(skeleton, skeleton:bones(), chest)
  local turn = locate(skeleton, clip:sample(0), chest) * rest:inverse()
  if (turn * kipup.up).y > 0.6 then return {} end
  if math.abs(turn.forward.y) < 0.5 then return { "get_up_back", "get_up_front" } end
  return { turn.forward.y > 0 and "get_up_back" or "get_up_front" }
end

local function is_way_up(name)
  local letters = name:lower():gsub("%A", ""):gsub("t?ingup", "up")
  return letters:find("getup") or letters:find("standup")
end

local GAITS = { idle = "idle", walk = "walk", walking = "walk", run = "run", running = "run" }
local NOT_STRAIGHT = { "back", "left", "right", "strafe", "to", "start", "stop", "turn", "jump", "crouch" }

local function gait_of(name)
  local words = " " .. name:match("[^|]*$"):gsub("(%l)(%u)", "%1 %2"):lower():gsub("%A+", " ") .. " "
  for _, word in ipairs(NOT_STRAIGHT) do
    if words:find(" " .. word, 1, true) then return nil end
  end
  return GAITS[words:match("%a+")]
end

---The first clip whose name says that it is an idle, a walk, a run or a way up from the ground.
---@param clips kipup.Clip[]
---@param chest string The name of that bone.
---@return table<string, kipup.Clip>
function humanoid.guess_motions(clips, chest)
  local motions = {}
  for _, clip in ipairs(clips) do
    for _, motion in ipairs(is_way_up(clip.name) and ways_up(clip, chest) or { gait_of(clip.name) }) do
      motions[motion] = motions[motion] or clip.duration > 0 and clip or nil
    end
  end
  return motions
end

return humanoid
