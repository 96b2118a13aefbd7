-- A ball on a rope swings into a tower of crates, and then a charge scatters what is left.
--   kipup play examples/wrecking_ball.lua
local kipup = require "kipup"

local BALL, CRATE = kipup.sphere { radius = 0.5 }, kipup.box { size = { 0.8, 0.8, 0.8 } }

local Crane = kipup.behaviour("Crane", {
  on_spawn = function(self)
    local world, hook = self.world, self.position
    local ball = world:add_body {
      shape = BALL, position = hook + { -5, 0, 0 }, motion = "dynamic", mass = 400, actor = self,
    }
    self.memory.rope = world:add_joint {
      kind = "distance", bodies = { ball }, anchors = { hook, ball.position }, limits = { 0, 5 },
    }
  end,
})

Crane:state("swing", function(self)
  local _, contact = self:wait_for "contact"
  self:log("strikes at %.1f m/s", contact.speed)
  return "blast"
end)

Crane:state("blast", function(self)
  self:wait(3)
  self.memory.rope:destroy()
  self.world:explode { position = { 1, 0.2, 1 }, radius = 6, speed = 9 }
  self:despawn()
end)

return {
  start = function(world)
    world:add_body { shape = kipup.box { size = { 60, 1, 60 } }, position = { 0, -0.5, 0 } }
    for index = 0, 17 do
      local position = { 1, 0.4 + index // 3 * 0.8, (index % 3 - 1) * 0.85 }
      world:add_body { shape = CRATE, position = position, motion = "dynamic", mass = 20 }
    end
    world:spawn(Crane, { position = { 0, 6.5, 0 } })
  end,
}
