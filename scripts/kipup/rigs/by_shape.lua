-- Finds a humanoid's head and limbs where names tell nothing. Limbs are twin chains from one fork:
-- the legs are those that drop farthest, and the arms the longest that start above them.
local kipup = require("kipup.core").api
local models = require "kipup.rigs.model"

---The way from a joint to the end that is farthest along the bones.
---@param joint kipup.ModelNode
---@return kipup.ModelNode[] chain
---@return number length
local function longest_chain(joint)
  local best, best_length = {}, 0
  for _, below in ipairs(joint.joints) do
    local chain, length = longest_chain(below)
    length = length + joint.at:distance(below.at)
    if length > best_length then best, best_length = chain, length end
  end
  table.insert(best, 1, joint)
  return best, best_length
end

local function are_twins(first, second, up)
  local rise = math.abs((first.chain[1].at - second.chain[1].at):dot(up))
  return math.abs(first.length - second.length) < 0.2 * first.length and rise < 0.1 * first.length
end

local function find_twins(model, up)
  local twins = {}
  for _, fork in ipairs(model.nodes) do
    local limbs = {}
    for _, start in ipairs(fork.joints) do
      local chain, length = longest_chain(start)
      local limb = { chain = chain, length = length }
      for _, other in ipairs(#chain >= 3 and limbs or {}) do
        if are_twins(limb, other, up) then twins[#twins + 1] = { other.chain, chain, fork = fork, length = length } end
      end
      if #chain >= 3 then limbs[#limbs + 1] = limb end
    end
  end
  return twins
end

---The item with the highest score above 0.
---@generic T
---@param items T[]
---@param score fun(item: T, index: integer): number
---@return T?
---@return integer?
local function best_of(items, score)
  local best, best_score = nil, 0
  for index, item in ipairs(items) do
    local value = score(item, index)
    if value > best_score then best, best_score = index, value end
  end
  return items[best], best
end

---The two long bones of a limb, with the hand or the foot after them.
local function three_joints(chain)
  local _, first = best_of(chain, function(joint, index)
    local middle, last = chain[index + 1], chain[index + 2]
    return last and joint.at:distance(middle.at) * middle.at:distance(last.at) or 0
  end)
  return table.move(chain, first or 1, (first or 1) + 2, 1, {})
end

local function find_head(arms, up)
  local neck = best_of(arms.fork.joints, function(joint)
    local chain = longest_chain(joint)
    return joint ~= arms[1][1] and joint ~= arms[2][1] and (chain[#chain].at - arms.fork.at):dot(up) or 0
  end)
  return neck and (longest_chain(neck)[2] or neck)
end

---The toes show the way. With none, it is the way that glTF and FBX models usually face.
local function facing_of(legs, up)
  local toes = kipup.zero
  for _, chain in ipairs(legs) do
    toes = toes + (chain[#chain].at - three_joints(chain)[3].at):project_on_plane(up)
  end
  return toes:length() > 0.05 * legs.length and toes or kipup.right:cross(up)
end

local function assign(known, twins, parts, right)
  local is_first_right = (three_joints(twins[1])[1].at - three_joints(twins[2])[1].at):dot(right) > 0
  for index, side in ipairs(is_first_right and { "right_", "left_" } or { "left_", "right_" }) do
    for place, joint in ipairs(three_joints(twins[index])) do
      known[side .. parts[place]] = known[side .. parts[place]] or joint
    end
  end
end

local function find_upright(model, known, up)
  local twins = find_twins(model, up)
  local legs = best_of(twins, function(pair)
    return (pair[1][1].at - pair[1][#pair[1]].at):dot(up) - 0.5 * pair.length
  end)
  local arms = legs and best_of(twins, function(pair)
    local is_above = (pair[1][1].at - legs[1][1].at):dot(up) > 0.2 * legs.length
    local is_joined = models.hangs_from(pair.fork, legs.fork.parent or legs.fork)
    return is_above and is_joined and find_head(pair, up) and pair.length or 0
  end)
  if not arms then return false end
  local right = facing_of(legs, up):cross(up)
  assign(known, legs, { "thigh", "shin", "foot" }, right)
  assign(known, arms, { "upper_arm", "forearm", "hand" }, right)
  known.head = known.head or find_head(arms, up)
  return true
end

---Adds what it finds to the bones that are known, by the name of the part.
---@param model kipup.Model
---@param known table<string, kipup.ModelNode>
return function(model, known)
  if not find_upright(model, known, kipup.up) then find_upright(model, known, kipup.vec3(0, 0, 1)) end
end
