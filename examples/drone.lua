-- A drone crosses a yard on a grid, and flies over a wall through voxels, all on one path.
--   kipup play examples/drone.lua
local kipup = require "kipup"

local Drone = kipup.behaviour("Drone", {
  profile = kipup.profile { radius = 0.3, height = 0.6, abilities = { "fly" } },
  start = "deliver",
})

Drone:state("deliver", function(self)
  self.character.flying = true
  local arrived, why = self:walk_to({ 18, 5, 2 }, { speed = 4 })
  self:log("%s", arrived and "delivered" or why)
  self.world:send "quit"
  self:wait(1)
end)

return {
  start = function(world)
    local yard = kipup.grid { rows = { "...#......", "...#..#...", "...#..#...", "......#...", "......#..." } }
    yard:raise_walls(world, { border = false, height = 1.5 })
    world:add_body { shape = kipup.box { size = { 0.05, 6, 5 } }, position = { 14, 3, 2.5 } }
    local sky = world:bake_voxels { region = { { 10, 0, 0 }, { 20, 9, 5 } }, cell = 0.25 }

    world.space = kipup.join_spaces { yard, sky }
    world.space:add_portal { from = yard, to = sky, entry = yard:center(9, 2), exit = { 10.5, 0.5, 2.5 } }
    world:spawn(Drone, { position = yard:center(0, 0), tag = "player" })
  end,
}
