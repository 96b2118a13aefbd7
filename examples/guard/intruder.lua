-- The player. It roams by itself until a key is pressed.
local Fighter = require "guard.fighter"

local Intruder = Fighter:extend("Intruder", {
  tuning = { walk = 2, run = 4.5, enemy = "guard", color = "#3d85c6" },
  memory = { route = {} },
  tag = "player",
  start = "roam",
})

local function is_steered(self)
  if self.input:down "move" or self.input:down "attack" then self.world.memory.steered = true end
  if self.world.memory.steered then return "sneak" end
end

Intruder:state("roam", { interrupts = { is_steered } }, function(self)
  local route = self.memory.route
  if route[1] then self:walk_to(route[math.random(#route)], { speed = self.tuning.walk, within = 1 }) end
end)

Intruder:state("sneak", function(self)
  local input, character = self.input, self.character
  if input:pressed "attack" then return "strike" end
  character:move(input:vector "move" * (input:down "run" and self.tuning.run or self.tuning.walk))
  character.forward = character.forward:rotate_towards(input:vector "move", 12 * self.world.tick_seconds)
end)

Intruder:state("dead", function(self)
  self:wait(5)
  local route = self.memory.route
  if route[1] then self.world:spawn(Intruder, { position = route[#route], memory = { route = route } }) end
  self:despawn()
end)

return Intruder
