-- A dog from a Lua table: it trots in a circle, is bowled over now and then, and gets up.
--
--   kipup play examples/quadruped.lua
local kipup = require "kipup"

local rad, vec3 = math.rad, kipup.vec3

-- At rest it stands on y = 0 and faces -Z. Each joint is at `from` unless it has an `anchor`.
local bones = {
  { name = "hips", from = { 0, 0.52, 0.26 }, to = { 0, 0.52, 0.12 }, radius = 0.11, mass = 7 },
  { name = "chest", parent = "hips", from = { 0, 0.52, -0.04 }, to = { 0, 0.52, -0.22 }, radius = 0.13, mass = 11,
    anchor = { 0, 0.52, 0.04 }, cone = rad(30) },
  { name = "neck", parent = "chest", from = { 0, 0.58, -0.31 }, to = { 0, 0.68, -0.39 }, radius = 0.06, mass = 1.5 },
  { name = "head", parent = "neck", from = { 0, 0.73, -0.44 }, to = { 0, 0.71, -0.56 }, radius = 0.07, mass = 2 },
  { name = "tail", parent = "hips", from = { 0, 0.57, 0.37 }, to = { 0, 0.68, 0.56 }, radius = 0.025, mass = 0.3,
    cone = rad(70) },
}
local trot = {}

-- Diagonal legs swing together, and each folds on its way forward.
local function add_leg(name, parent, x, z, phase)
  local upper, lower = name .. "_upper", name .. "_lower"
  table.insert(bones, { name = upper, parent = parent, from = { x, 0.46, z }, to = { x, 0.28, z }, radius = 0.045,
    mass = 1.2, cone = rad(55) })
  table.insert(bones, { name = lower, parent = upper, from = { x, 0.22, z }, to = { x, 0.03, z }, radius = 0.03,
    mass = 0.6, anchor = { x, 0.25, z }, joint = "hinge", axis = { -1, 0, 0 }, limits = { 0, rad(120) } })
  trot[upper], trot[lower] = { rotations = {} }, { rotations = {} }
  for key = 0, 12 do
    local time, angle = key / 24, 2 * math.pi * (key / 12 + phase)
    local swing, fold = rad(24) * math.sin(angle), rad(55) * math.max(math.cos(angle), 0)
    table.insert(trot[upper].rotations, { time, kipup.quat.axis_angle(kipup.right, swing + fold / 2) })
    table.insert(trot[lower].rotations, { time, kipup.quat.axis_angle(kipup.right, -fold) })
  end
end

add_leg("front_left", "chest", -0.1, -0.22, 0)
add_leg("front_right", "chest", 0.1, -0.22, 0.5)
add_leg("hind_left", "hips", -0.1, 0.26, 0.5)
add_leg("hind_right", "hips", 0.1, 0.26, 0)

local Dog = kipup.Mortal:extend("Dog", {
  profile = kipup.profile { height = 0.8, radius = 0.35, step = 0.2 },
  character = { rig = kipup.rig { bones = bones, motions = { walk = { tracks = trot } } } },
  tuning = { speed = 1.8, turn = rad(40) },
  start = "trot",
})

Dog:state("trot", function(self)
  local character, tuning = self.character, self.tuning
  character.forward = kipup.quat.axis_angle(kipup.up, tuning.turn * self.world.tick_seconds) * character.forward
  character:move(character.forward * tuning.speed)
  if self.state_time > 3 and not self.invulnerable then
    self:send("knock_down", { impulse = character.right * 70, at = character.position + vec3(0, 0.7, 0) })
  end
end)

return {
  Dog = Dog,
  start = function(world)
    world:add_body { shape = kipup.box { size = { 200, 1, 200 } }, position = { 0, -0.5, 0 } }
    world:spawn(Dog, { position = { 0, 0, 0 } })
  end,
}
