-- The game that the saves in this folder, and the fuzzed saves and recordings, are of.
local kipup = require "kipup"

local Walker = kipup.behaviour("Walker", { profile = {}, memory = { bag = { coins = 0 } }, start = "walk" })
Walker:state("walk", function(self) self:walk_to { 3, 0, 1 } end)

local Clerk = kipup.behaviour("Clerk", { memory = { seen = 0 }, start = "wait" })
Clerk:on("knock", function() return "wait", 1 end)
Clerk:state("wait", { reload = "finish" }, function(self)
  self:once "bow"
  self.memory.seen = self.world.input:value "pull"
  self:wait(0.1)
end)

return {
  Clerk = Clerk,
  start = function(world) world:spawn(Clerk, { tag = "staff" }):every(0.03, "knock", 1, nil, "two") end,
}
