-- What the specs of navmeshes share.
local assert = require "luassert"
local kipup = require "kipup"

local vec3 = kipup.vec3

local navmeshes = {}

local SPEED = 4

local function apart(a, b) return math.sqrt((a.x - b.x) ^ 2 + (a.z - b.z) ^ 2) end

function navmeshes.length_from_above(path)
  local length, points = 0, path.points
  for index = 2, #points do length = length + apart(points[index - 1], points[index]) end
  return length
end

-- The height that a path loses in its drops.
function navmeshes.fall_along(path)
  local fall, points = 0, path.points
  for index = 1, #points do
    if path:link(index) == "drop" then fall = fall + points[index].y - points[index + 1].y end
  end
  return fall
end

-- Heads straight for a point, with three times as long as that should take.
local function reach(world, character, target)
  for _ = 0, world:ticks_in(3 * apart(character.position, target) / SPEED + 0.5) do
    local position = character.position
    local left = apart(position, target)
    if left <= 0.05 and math.abs(position.y - target.y) < character.profile.height then return true end
    local rate = math.min(SPEED / left, world.hz)
    character:move((target.x - position.x) * rate, 0, (target.z - position.z) * rate)
    world:step()
  end
  return false
end

-- Drives a real character along a path. Gives true, or false and where it stuck.
function navmeshes.walk(world, path)
  local character = world:add_character { position = path.points[1], profile = path.profile }
  world:step(10)
  for _, point in ipairs(path.points) do
    if not reach(world, character, point) then
      local message = ("stuck at %s on the way to %s"):format(character.position, point)
      character:destroy()
      return false, message
    end
  end
  character:destroy()
  return true
end

-- Asks for a path between two points of a stage from spec.support.scenery.
function navmeshes.find(stage, navmesh, from, to, options)
  return navmesh:find_path(stage:to_world(from), stage:to_world(to), options)
end

function navmeshes.assert_walks(stage, navmesh, from, to, options)
  local path, _, why = navmeshes.find(stage, navmesh, from, to, options)
  assert.is_truthy(path, why)
  assert.is_true(navmeshes.walk(stage.world, path))
  return path
end

function navmeshes.assert_fails(code, path, found_code, detail)
  assert.is_nil(path)
  assert.equal(code, found_code, detail)
  return detail
end

-- An authored navmesh of level rectangles, each as { west, north, east, south, height }.
function navmeshes.of_rectangles(rectangles, options)
  local vertices, triangles = {}, {}
  for _, rectangle in ipairs(rectangles) do
    local west, north, east, south, y = table.unpack(rectangle)
    local first = #vertices
    for _, corner in ipairs { { west, north }, { west, south }, { east, south }, { east, north } } do
      vertices[#vertices + 1] = vec3(corner[1], y or 0, corner[2])
    end
    triangles[#triangles + 1] = { first + 1, first + 2, first + 3 }
    triangles[#triangles + 1] = { first + 1, first + 3, first + 4 }
  end
  options = options or {}
  options.shape = kipup.mesh { vertices = vertices, triangles = triangles }
  return kipup.navmesh(options)
end

-- A floor of 12 by 12 m with a wall along z = 0, and doorways in it, each as { middle, width }.
function navmeshes.wall_with_doors(stage, thickness, doors)
  stage:block({ -6, -1, -6 }, { 6, 0, 6 })
  local west = -6
  for _, door in ipairs(doors) do
    stage:block({ west, 0, -thickness / 2 }, { door[1] - door[2] / 2, 3, thickness / 2 })
    west = door[1] + door[2] / 2
  end
  stage:block({ west, 0, -thickness / 2 }, { 6, 3, thickness / 2 })
end

return navmeshes
