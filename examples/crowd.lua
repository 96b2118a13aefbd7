-- Forty walkers on a circle each cross to the opposite side, and step round each other on the way.
--   kipup play examples/crowd.lua
local kipup = require "kipup"

local COUNT, RADIUS = 40, 8

local Walker = kipup.behaviour("Walker", { profile = kipup.profile {}, tuning = { speed = 2 } })

Walker:state("cross", function(self)
  local goal = self.memory.goal ---@type kipup.vec3
  local arrived, why = self:walk_to(goal, { speed = self.tuning.speed, within = 0.3 })
  if not arrived then return self:log("tries again: %s", why) end
  self.memory.goal = -goal
  self:wait(2)
end)

return {
  start = function(world)
    world:add_body { shape = kipup.box { size = { 30, 1, 30 } }, position = { 0, -0.5, 0 } }
    for index = 1, COUNT do
      local place = kipup.quat.axis_angle(kipup.up, 2 * math.pi * index / COUNT).forward * RADIUS
      world:spawn(Walker, { position = place, facing = -place, memory = { goal = -place } })
    end
  end,
}
