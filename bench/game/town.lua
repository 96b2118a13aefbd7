-- Copies of the heist's house side by side, each robbed for ever by three burglars. The arguments
-- are the number of characters, of which a house has ten, and "shared" for spaces that span the
-- town in place of each house's own.
local kipup = require "kipup"
local Fighter = require "examples.heist.fighter"
local level = require "examples.heist.level"

local CHARACTERS_A_HOUSE, BURGLARS_A_HOUSE, STREET = 10, 3, 6

local Burglar = Fighter:extend("Burglar", {
  profile = kipup.profile { abilities = { "open_doors", "climb", "jump" } },
  tuning = {
    speed = 2.6, damage = 50, windup = 0.1, enemy = "guard", color = "#3d85c6",
    eyes = { range = 1.5, half_angle = math.rad(60), flat = true, tag = "guard", every = 0.1 },
  },
  tag = "player",
  start = "prowl",
})

local function meets_guard(self)
  local guard = self:sees(self.tuning.eyes)
  if guard and guard.character.mode == "standing" and guard.behaviour == "Guard" then return "strike" end
end

Burglar:state("prowl", { interrupts = { meets_guard } }, function(self)
  local memory = self.memory
  local arrived = self:walk_to(memory.haunts[memory.haunt], { speed = self.tuning.speed, within = 1.2 })
  for _, hit in ipairs(arrived and self.world:overlap_sphere(self.position, 1.5, { kinds = "kinematic" }) or {}) do
    if hit.actor then hit.actor:send("use", self) end
  end
  memory.haunt = math.random(#memory.haunts)
  self:wait(0.5)
end)

local function add_burglar(world, haunts, space, position)
  local memory = { haunts = haunts, haunt = math.random(#haunts) }
  world:spawn(Burglar, { position = position, space = space, memory = memory })
end

Burglar:state("beaten", function(self)
  self:wait(math.max(5 - self.state_time, 0))
  add_burglar(self.world, self.memory.haunts, self.space, self.memory.haunts[1])
  self:despawn()
end)

local function origins_for(characters)
  local houses, origins = tonumber(characters) // CHARACTERS_A_HOUSE, {}
  local columns = math.floor(math.sqrt(houses))
  while houses % columns ~= 0 do columns = columns - 1 end
  for index = 0, houses - 1 do
    origins[#origins + 1] = kipup.vec3(index % columns, 0, index // columns) * (level.SIZE.x + STREET)
  end
  return origins
end

local function settle(world, origin, spaces)
  local places = level.populate(world, origin, spaces)
  local haunts = { places.T[1], places.K[1], places.K[2], places.e[1], places.g[1], places.h[1], places.n[1] }
  for index = 1, BURGLARS_A_HOUSE do
    add_burglar(world, haunts, spaces.Guard, places.T[1] + kipup.right * (index - 2))
  end
end

return {
  start = function(world, args)
    local origins = origins_for(args[1] or 100)
    level.lay_ground(world, origins[#origins])
    for _, origin in ipairs(origins) do level.build_house(world, origin) end
    local shared = args[2] == "shared" and level.bake(world, origins[1], origins[#origins])
    for _, origin in ipairs(origins) do settle(world, origin, shared or level.bake(world, origin, origin)) end
  end,
}
