local data = require "spec.support.data"
local kipup = require "kipup"
local navmeshes = require "spec.support.navmeshes"

local quat, vec3 = kipup.quat, kipup.vec3

local function rough_ground(between)
  local heights, swell, phase = {}, between(0, 1.2), between(0, 7)
  for index = 0, 15 * 15 - 1 do
    heights[index + 1] = swell * math.sin(index % 15 * 0.6 + phase) * math.cos(index // 15 * 0.5) + between(0, 0.2)
  end
  return kipup.height_field { heights = heights, columns = 15, cell = 1 }
end

local function add_rubble(world, between)
  local tilt = between(0, 1) < 0.5 and 0 or between(0, 1.2)
  local size = vec3(between(0.05, 3), between(0.05, 0.8), between(0.05, 3))
  world:add_body {
    shape = between(0, 1) < 0.2 and kipup.sphere { radius = size.y } or kipup.box { size = size },
    position = { between(0, 14), between(0, 1) < 0.2 and between(1.5, 3) or between(-0.2, 0.5), between(0, 14) },
    rotation = quat.axis_angle(kipup.up, between(0, 7)) * quat.axis_angle(kipup.right, tilt),
  }
end

describe("a real character #slow", function()
  it("walks the paths of a navmesh among rubble, on rough ground", function()
    for seed = 1, data.full and 300 or 6 do
      local world = kipup.world { seed = seed }
      local function between(least, most) return least + (most - least) * world:random() end
      world:add_body { shape = rough_ground(between) }
      for _ = 1, 25 do add_rubble(world, between) end
      local radius = between(0.2, 0.6)
      local height, step, slope = between(2 * radius, 2.2), between(0.1, 0.5), between(0.5, 0.9)
      local navmesh = world:bake_navmesh { profile = { radius = radius, height = height, step = step, slope = slope } }
      for _ = 1, 10 do
        local from = navmesh:random_point()
        -- A goal on another island may be reached by a drop.
        local path = navmesh:find_path(from, navmesh:random_point())
          or assert(navmesh:find_path(from, navmesh:random_point { from = from }))
        local walked, why = navmeshes.walk(world, path)
        assert.is_true(walked, ("seed %d: %s"):format(seed, why))
      end
      world:close()
    end
  end)
end)
