-- Anybody who can strike, be knocked down and get up. A child says what "beaten" means for it.
local kipup = require "kipup"

local Fighter = kipup.behaviour("Fighter", {
  tuning = { damage = 20, windup = 0.4, recovery = 0.5, blade = kipup.capsule { height = 1.2, radius = 0.1 } },
  memory = { hp = 100 },
})

---@param self kipup.Actor
---@param damage number
---@param limp kipup.LimpOptions
---@return string? state
local function fall(self, damage, limp)
  if self.invulnerable or self.character.mode ~= "standing" then return nil end
  self.memory.hp = math.max(self.memory.hp - damage, 0)
  self.character:go_limp(limp)
  return self.memory.hp > 0 and "down" or "beaten"
end

Fighter:on("hit", function(self, hit, damage)
  local is_ambush = hit.side == "back" and self.state == "patrol"
  if is_ambush then self:log "never saw it coming" end
  return fall(self, is_ambush and self.memory.hp or damage, { impulse = hit.direction * 150, at = hit.point })
end)

Fighter:on("blast", function(self, blast)
  return fall(self, math.ceil(120 * blast.strength), { impulse = blast.impulse })
end)

Fighter:state("strike", function(self)
  local tuning = self.tuning
  for hit in self:swing(tuning.blade, { windup = tuning.windup, tag = tuning.enemy, elevation = 1.1 }) do
    hit.actor:send("hit", hit, tuning.damage)
  end
  self:wait(tuning.recovery)
  return self.start
end)

Fighter:state("down", function(self)
  if self:get_up { timeout = 2, invulnerable = 1 } then return self.start end
  self:wait(0.25) -- No room yet.
end)

return Fighter
