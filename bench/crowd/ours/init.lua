-- kipup's side of the crowd benchmark, as a game would write it.
local kipup = require "kipup"

local Walker = kipup.behaviour("Walker", { profile = kipup.profile { radius = 0.3 } })

Walker:state("walk", function(self)
  local arrived = self:walk_to(self.memory.goal, { speed = 1.5, within = 0.5 })
  if arrived then return "rest" end
end)

Walker:state("rest", function(self) self:wait(1000) end)

-- Takes the level and the pairs of start and goal, as packed floats.
return function(vertices, triangles, pairs_of_points)
  local world = kipup.world()
  world:add_body { shape = kipup.mesh { vertices = vertices, triangles = triangles } }
  world.space = world:bake_navmesh { profile = { radius = 0.3 } }
  for at = 1, #pairs_of_points, 24 do
    local x, y, z, goal_x, goal_y, goal_z = ("ffffff"):unpack(pairs_of_points, at)
    world:spawn(Walker, { position = { x, y, z }, memory = { goal = kipup.vec3(goal_x, goal_y, goal_z) } })
  end
  return world
end
