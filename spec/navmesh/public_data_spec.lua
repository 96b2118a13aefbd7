local data = require "spec.support.data"
local kipup = require "kipup"
local navmeshes = require "spec.support.navmeshes"

local test = data.available and it or pending

local function load_iron_harvest()
  local file <close> = assert(io.open(data.path "mesh/scene_mp_2p_01.mesh"))
  local _, _, vertex_count, face_count = file:read("l", "n", "n", "n")
  local vertices, triangles = {}, {}
  for index = 1, vertex_count do
    local x, z = file:read("n", "n")
    vertices[index] = { x, 0, z }
  end
  for _ = 1, face_count do
    local walkable, count = file:read("n", "n")
    local numbers = {}
    for index = 1, 2 * count do numbers[index] = file:read "n" end
    for index = 3, walkable * count do
      triangles[#triangles + 1] = { numbers[1], numbers[index - 1], numbers[index] }
    end
  end
  return kipup.navmesh { shape = kipup.mesh { vertices = vertices, triangles = triangles } }
end

describe("the Iron Harvest mesh", function()
  test("gives all 2,000 published lengths #slow", function()
    local navmesh, count = load_iron_harvest(), 0
    for line in io.lines(data.path "mesh/scene_mp_2p_01.mesh.scen") do
      local numbers = { line:match("^%d+%s+%S+%s+%d+%s+%d+" .. ("%s+(%S+)"):rep(5)) }
      if numbers[1] then
        for index, text in ipairs(numbers) do numbers[index] = tonumber(text) end
        local path = assert(navmesh:find_path({ numbers[1], 0, numbers[2] }, { numbers[3], 0, numbers[4] }))
        assert.near(numbers[5], path.length, 1e-4, line)
        count = count + 1
      end
    end
    assert.equal(2000, count)
  end)
end)

local PROFILES = {
  {},
  { radius = 0.2, height = 1, step = 0.2, slope = math.rad(40) },
  { radius = 0.6, height = 2.4, step = 0.6, slope = math.rad(50) },
}

local function walk_random_paths(world, navmesh, count)
  while count > 0 do
    local path = navmesh:find_path(navmesh:random_point(), navmesh:random_point())
    if path then
      assert.is_true(navmeshes.walk(world, path))
      count = count - 1
    end
  end
end

describe("a real character walks the paths of", function()
  local levels = { "dungeon.obj", "dive_level.glb" }
  if data.full then table.move({ "nav_test.obj", "undulating.obj", "zdm2.obj", "proto-level.glb" }, 1, 4, 3, levels) end
  for _, level in ipairs(levels) do
    test(level .. ", for three profiles #slow", function()
      local world = kipup.world()
      local scale = level == "zdm2.obj" and 1 / 8 or 1
      world:add_body { shape = kipup.load_mesh(data.path("levels/" .. level), { scale = scale }) }
      for _, navmesh in ipairs { assert(world:bake_navmesh { profiles = PROFILES }) } do
        walk_random_paths(world, navmesh, data.full and 1000 or 10)
      end
    end)
  end
end)

describe("an authored navmesh from a model", function()
  test("is one island, whose paths are as long both ways #slow", function()
    local navmesh = kipup.navmesh { shape = kipup.load_mesh(data.path "levels/dive_navmesh.glb") }
    assert.equal(1, navmesh:stats().islands)
    for _ = 1, 200 do
      local from, to = navmesh:random_point(), navmesh:random_point()
      local there, back = navmesh:find_path(from, to), navmesh:find_path(to, from)
      assert.near(navmeshes.length_from_above(there), navmeshes.length_from_above(back), 1e-4)
    end
  end)
end)
