-- Steal the jewel from the vault on the roof, and bring it back to the hideout.
--   kipup play examples/heist/main.lua
-- WASD walks, Shift runs, C crouches, F strikes, and E works a door, a ladder, a keg or the jewel.
-- One blow from behind fells a guard who suspects nothing. The brute shrugs blows off, but is too
-- wide for a narrow gap. The scout calls the guards. Only a keg opens the vault.
local kipup = require "kipup"
local Thief = require "thief"
local level = require "level"

return {
  level = function(world)
    level.lay_ground(world, kipup.zero)
    level.build_house(world, kipup.zero)
  end,
  start = function(world)
    local spaces = level.bake(world, kipup.zero, kipup.zero)
    local hideout = level.populate(world, kipup.zero, spaces).T[1]
    world.space = spaces.Guard
    world:spawn(Thief, { position = hideout, memory = { hideout = hideout } })
  end,
}
