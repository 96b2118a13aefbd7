-- Two teams that chase, strike, fall, get up, die and are replaced. args[1] is the number of actors.
local kipup = require "kipup"

local BLADE = kipup.capsule { height = 1.2, radius = 0.08 }

local Fighter = kipup.behaviour("Fighter", {
  profile = kipup.profile {},
  tuning = { run = 4, reach = 1.3, damage = 25 },
  memory = { hp = 100, hits = 0, enemy = "red" },
  start = "seek",
})

local function enlist(world, team, enemy)
  local position = { math.random() * 24 - 12, 0, math.random() * 24 - 12 }
  return world:spawn(Fighter, { position = position, tag = team, memory = { enemy = enemy } })
end

Fighter:on("hit", function(self, hit, damage)
  if self.invulnerable or self.state == "dead" then return end
  self.memory.hp, self.memory.hits = self.memory.hp - damage, self.memory.hits + 1
  self.world.memory.hits = (self.world.memory.hits or 0) + 1
  self.character:go_limp { impulse = hit.direction * 180, at = hit.point }
  return self.memory.hp > 0 and "down" or "dead"
end)

Fighter:state("seek", function(self)
  self:wait(math.random())
  for _, who in ipairs(self.world:actors { tag = self.memory.enemy, near = self }) do
    if who.character.mode == "standing" then return "chase", who end
  end
end)

Fighter:state("chase", function(self, who)
  local _, arrived = self:timeout(4, self.walk_to, who, { speed = self.tuning.run, within = self.tuning.reach })
  if arrived == true then return "attack", who end
  return "seek"
end)

Fighter:state("attack", { reload = "finish" }, function(self, who)
  if not self:turn_to(who) then return "seek" end
  self:wait(0.25)
  for hit in self:swing(BLADE, { arc = math.rad(150), time = 0.15, tag = self.memory.enemy }) do
    hit.actor:send("hit", hit, self.tuning.damage)
  end
  self:wait(0.6)
  return "seek"
end)

Fighter:state("down", function(self)
  self:wait_until(function() return self.character.ragdoll.asleep or self.state_time > 4 end)
  if self:get_up { blend = 0.3, invulnerable = 0.5 } then return "seek" end
  self:wait(0.25)
end)

Fighter:state("dead", function(self)
  if self.state_time < 10 then return end
  enlist(self.world, self.tags[1], self.memory.enemy)
  self:despawn()
end)

Fighter:state("dummy", function() end)

return {
  Fighter = Fighter,
  level = function(world)
    world:add_body { shape = kipup.box { size = { 200, 1, 200 } }, position = { 0, -0.5, 0 } }
  end,
  start = function(world, args)
    for _ = 1, tonumber(args[1] or 50) // 2 do
      enlist(world, "red", "blue")
      enlist(world, "blue", "red")
    end
  end,
}
