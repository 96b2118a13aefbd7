-- A thief creeps up whenever the sentry looks away, and strikes from behind: kipup play examples/ambush.lua
local kipup = require "kipup"

local EYES = { range = 7, half_angle = math.rad(45), tag = "player" }

local Sentry = kipup.behaviour("Sentry", { profile = kipup.profile {}, start = "watch" })

Sentry:state("watch", function(self)
  for _, spot in ipairs { { -9, 0, 3 }, { 0, 0, -9 } } do
    self:turn_to(spot, { time = 0.8 })
    local seen = self:wait_until(function() return self:sees(EYES) end, 2.5)
    if seen then self:log "who goes there?" end
  end
end)

Sentry:on("hit", function(self, hit)
  self:log("struck from the %s", hit.side)
  self.character:go_limp { impulse = hit.direction * 180, at = hit.point }
  self.world:after(2, "quit")
  return "down"
end)

Sentry:state("down", function() end)

local Thief = kipup.behaviour("Thief", { profile = kipup.profile {}, start = "creep" })

Thief:state("creep", function(self)
  local sentry = self.world:actors { tag = "sentry" }[1]
  self:keep_facing(sentry)
  while not self:scan { tag = "sentry" }[1] do
    if self:is_behind(sentry) then self.character:move(self.character.forward * 1.5) end
    self:wait()
  end
  return "strike"
end)

Thief:state("strike", function(self)
  for hit in self:swing(kipup.capsule { height = 1.2, radius = 0.05 }, { tag = "sentry", windup = 0.3 }) do
    hit.actor:send("hit", hit)
  end
  self:wait(3)
end)

return {
  start = function(world)
    world:add_body { shape = kipup.box { size = { 20, 1, 20 } }, position = { 0, -0.5, 0 } }
    world:spawn(Sentry, { tag = "sentry", facing = { -1, 0, 0 } })
    world:spawn(Thief, { tag = "player", position = { 1.5, 0, 5 } })
  end,
}
