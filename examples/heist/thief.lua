-- The player.
local kipup = require "kipup"
local Fighter = require "fighter"

local Thief = Fighter:extend("Thief", {
  profile = kipup.profile { abilities = { "climb" } },
  tuning = {
    creep = 1.6, walk = 2.6, run = 5, turn = 14, reach = 1.6,
    damage = 50, windup = 0.1, recovery = 0.2, enemy = "guard", color = "#3d85c6",
  },
  memory = { has_jewel = false },
  tag = "player",
  start = "sneak",
})

---@param self kipup.Actor
local function steer(self)
  local input, character, tuning = self.input, self.character, self.tuning
  if input:down "crouch" then character:crouch() else character:stand() end
  local speed = character.crouching and tuning.creep or input:down "run" and tuning.run or tuning.walk
  character:move(input:vector "move" * speed)
  character.forward = character.forward:rotate_towards(input:vector "move", tuning.turn * self.world.tick_seconds)
end

Thief:state("sneak", function(self)
  local memory, world = self.memory, self.world
  if memory.has_jewel and self.position:distance(memory.hideout) < 1 then return "escaped" end
  if self.position.y < -10 then return "beaten" end
  if self.input:pressed "attack" then return "strike" end
  local fixture = self.input:pressed "use" and world:actor { tag = "usable", near = self, within = self.tuning.reach }
  if fixture then fixture:send("use", self) end
  steer(self)
  if not world:is_drawing "scripts" then return end
  local errand = memory.has_jewel and "back to the hideout" or "steal the jewel"
  world:draw_text(self.position + kipup.up * 2.7, ("%d hp: %s"):format(memory.hp, errand))
end)

Thief:on("loot", function(self)
  self.memory.has_jewel = true
  self:log "has the jewel"
end)

Thief:on("climb", function(self, to)
  if self.state == "sneak" then return "climb", to end
end)

Thief:state("climb", function(self, to)
  self:walk_to(to, { speed = self.tuning.creep })
  return "sneak"
end)

for state, outcome in pairs { escaped = "won", beaten = "lost" } do
  Thief:state(state, function(self)
    self.world.memory.outcome = outcome
    self:protect(10)
    self:log("has %s", outcome)
    self.world:draw_text(self.position + kipup.up * 2.7, "YOU " .. outcome:upper(), { color = "yellow", time = 4 })
    self:wait(4)
    self.world:send "quit"
    self:wait(math.huge)
  end)
end

return Thief
