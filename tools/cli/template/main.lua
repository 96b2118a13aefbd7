-- Sneak past the sentry with WASD. Edit this file while the game runs: a save takes effect at once.
local kipup = require "kipup"

local Player = kipup.behaviour("Player", {
  profile = kipup.profile { height = 1.8, radius = 0.35 },
  tuning = { speed = 4 },
  tag = "player",
})

Player:state("walk", function(self)
  local move = self.world.input:vector "move"
  self.character:move(move * self.tuning.speed)
  if move:length() > 0 then self.character.forward = move end
end)

local Sentry = kipup.behaviour("Sentry", {
  profile = kipup.profile { height = 1.8, radius = 0.35 },
  tuning = { turn = math.rad(180), eyes = { range = 6, half_angle = math.rad(45), tag = "player" } },
  memory = { sightings = 0 },
})

local function spots_someone(self)
  local who = self:sees(self.tuning.eyes)
  if who then return "stare", who end
end

Sentry:state("watch", { interrupts = { spots_someone } }, function(self)
  self:wait(3)
  self:turn_to(self.position + self.character.right, { rate = self.tuning.turn })
end)

local function count_sighting(self, who)
  self.memory.sightings = self.memory.sightings + 1
  self:log("I see you, %s", who)
end

Sentry:state("stare", { enter = count_sighting }, function(self, who)
  self:turn_to(who, { rate = self.tuning.turn })
  if not self:can_see(who, self.tuning.eyes) then return "watch" end
end)

return {
  start = function(world)
    world:add_body { shape = kipup.box { size = { 30, 1, 30 } }, position = { 0, -0.5, 0 } }
    world:add_body { shape = kipup.box { size = { 2, 2, 1 } }, position = { 3, 1, -3 } }
    world:spawn(Sentry, { position = { 0, 0, -6 }, facing = { 0, 0, 1 } })
    world:spawn(Player, { position = { 0, 0, 3 } })
  end,
}
