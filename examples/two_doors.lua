-- One grid serves every body: the cat takes the near door, the ogre the wide one, and the otter swims.
--   kipup play examples/two_doors.lua
local kipup = require "kipup"

local MAP = [[
  ..........#..........
  .....................
  ..........#..........
  .......WWWWWWW.......
  .......WWWWWWW.......
  ..........#..........
  ..........#..........
  .....................
  .....................
  .....................
  ..........#..........
]]

local Walker = kipup.behaviour("Walker", { profile = kipup.profile {}, start = "cross" })

Walker:state("cross", function(self)
  local goal = self.position + kipup.vec3(16, 0, 0)
  local path = assert(self.world.space:find_path(self.position, goal, { profile = self.character.profile }))
  self:log("has %.1f m to go", path.length)
  assert(self:walk_to(goal, { speed = 3 }))
  self:despawn()
end)

local SMALL = kipup.profile { radius = 0.3, height = 0.8 }
local Cat = Walker:extend("Cat", { profile = SMALL })
local Otter = Walker:extend("Otter", { profile = SMALL:with { abilities = { "swim" } } })
local Ogre = Walker:extend("Ogre", { profile = kipup.profile { radius = 1, height = 3 } })

return {
  start = function(world)
    local grid = kipup.grid { rows = MAP }
    grid:raise_walls(world, { height = 1.5 })
    world.space = grid
    world:spawn(Cat, { position = grid:center(2, 2) })
    world:spawn(Otter, { position = grid:center(2, 4) })
    world:spawn(Ogre, { position = grid:center(2, 6) })
    world:after(9, "quit")
  end,
}
