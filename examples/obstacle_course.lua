-- A runner takes stairs, a gap, a low duct, a lift and a crate: kipup play examples/obstacle_course.lua
local kipup = require "kipup"

local Runner = kipup.behaviour("Runner", {
  profile = kipup.profile { height = 1.8, radius = 0.35 },
  tuning = { speed = 3, jump = 4.5 },
  start = "run",
})

Runner:on("landed", function(self, speed) self:log("landed at %.1f m/s", speed) end)

-- It asks the mover what lies ahead, and picks the way over, under or through.
Runner:state("run", function(self)
  local character = self.character
  local ahead = character.position + character.forward * 0.2
  if character.ground and character.ground.name == "lift" and character.position.y < 3.5 then return "ride" end
  if character.ground and character.ground.name == "goal" then return "done" end
  character:stand()
  local _, code, _, _, obstacle = character:can_move(ahead)
  if code == "no_ground" and character.grounded then character:jump(self.tuning.jump) end
  if obstacle and obstacle.name == "duct" then character:crouch() end
  character:move(character.forward * self.tuning.speed)
end)

Runner:state("ride", function(self)
  local lift = self.character.ground --[[@as kipup.Body]]
  while self.position.z > lift.position.z do
    self.character:move(self.character.forward * self.tuning.speed)
    self:wait()
  end
  lift.velocity = kipup.up * 2
  self:wait_until(function() return self.position.y >= 3.5 end)
  lift.velocity = kipup.zero
  return "run"
end)

Runner:state("done", function(self)
  self:log "made it"
  self.world:send "quit"
  self:wait(1)
end)

-- A block 3 m wide, between two distances along the course and two heights.
local function add_block(world, from, to, bottom, top, body)
  body = body or {}
  body.shape = kipup.box { size = { 3, top - bottom, to - from } }
  body.position = { 0, (top + bottom) / 2, -(from + to) / 2 }
  world:add_body(body)
end

return {
  start = function(world)
    add_block(world, -2, 24, -1, 0)
    for step = 1, 8 do
      add_block(world, 1 + 0.3 * step, 5, 0, 0.18 * step)
    end
    add_block(world, 6.5, 13, 0, 1.5)
    add_block(world, 9.5, 11.5, 2.7, 3.5, { name = "duct" })
    add_block(world, 13, 15, 1.3, 1.5, { name = "lift", motion = "kinematic" })
    add_block(world, 15, 20, 0, 3.5)
    add_block(world, 20, 24, 0, 3.5, { name = "goal" })
    local crate = kipup.box { size = { 0.8, 0.8, 0.8 } }
    world:add_body { shape = crate, position = { 0, 3.9, -17 }, motion = "dynamic", mass = 20 }
    world:spawn(Runner, { tag = "player" })
  end,
}
