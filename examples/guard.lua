-- Guards patrol a map, and knock down any intruder that they see.
--   kipup play examples/guard.lua                  WASD walks, F strikes; edit this file while it runs
--   kipup run examples/guard.lua -- some.map       any Moving AI map
local Fighter = require "guard.fighter"
local Intruder = require "guard.intruder"
local map = require "guard.map"

local Guard = Fighter:extend("Guard", {
  tuning = {
    walk = 1.5, run = 4, turn = math.rad(360), reach = 1.3, enemy = "player", color = "#d9534f",
    eyes = { range = 12, half_angle = math.rad(45), tag = "player" },
  },
  memory = { route = {}, leg = 1 },
  tag = "guard",
  start = "patrol",
})

local function spots_someone(self)
  local who = self:sees(self.tuning.eyes)
  if not who or who.character.mode ~= "standing" or who.invulnerable then return end
  self:log("sees %s", who)
  return "chase", who
end

Guard:state("patrol", { interrupts = { spots_someone } }, function(self)
  local memory = self.memory
  local post = memory.route[memory.leg]
  if post then self:walk_to(post, { speed = self.tuning.walk, within = 0.8 }) end
  memory.leg = memory.leg < #memory.route and memory.leg + 1 or 1
  self:wait(1)
end)

Guard:state("chase", function(self, who)
  self:turn_to(who, { rate = self.tuning.turn })
  local arrived, why = self:walk_to(who, { speed = self.tuning.run, within = self.tuning.reach })
  if arrived and self:turn_to(who, { rate = self.tuning.turn }) then return "strike" end
  self:log("gave up: %s", why or "gone")
  self:wait(1)
  return "patrol"
end)

return {
  Guard = Guard,
  Intruder = Intruder,
  level = function(world, args) map.build(world, args[1]) end,
  start = function(world)
    local posts = map.posts(world, 8)
    world:spawn(Guard, { position = posts[1], memory = { route = { posts[2], posts[3], posts[1] } } })
    world:spawn(Guard, { position = posts[4], memory = { route = { posts[5], posts[6], posts[4] } } })
    world:spawn(Intruder, { position = posts[8], memory = { route = posts } })
  end,
}
