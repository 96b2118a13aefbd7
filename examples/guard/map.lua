-- The level: a grid to find paths on, with its walls raised as bodies.
local kipup = require "kipup"

local map = {}

local COURTYARD = [[
......................
......................
..####....####....##..
..#..........#....##..
..#..........#........
......##..............
......##........####..
...........#.......#..
..###......#.......#..
..###......####.......
......................
......................
]]

local PERSON = kipup.profile {}
local NEIGHBOURHOOD = 12 -- Metres. Posts are this near to the first one, so that people meet.

---@param world kipup.World
---@param path? string A Moving AI map, in place of the courtyard.
function map.build(world, path)
  local grid = path and kipup.load_grid(path) or kipup.grid { rows = COURTYARD }
  grid:raise_walls(world, { height = 2 })
  world.space = grid
end

---@param grid kipup.Grid
---@param first? kipup.vec3
---@return kipup.vec3
local function random_place(grid, first)
  if not first then return grid:center(math.random(0, grid.width - 1), math.random(0, grid.depth - 1)) end
  return first + { math.random(-NEIGHBOURHOOD, NEIGHBOURHOOD), 0, math.random(-NEIGHBOURHOOD, NEIGHBOURHOOD) }
end

---@param grid kipup.Grid
---@param posts kipup.vec3[]
---@param place kipup.vec3
---@return boolean
local function suits(grid, posts, place)
  for _, post in ipairs(posts) do
    if post:distance(place) < 3 then return false end
  end
  local as_person = { profile = PERSON }
  local path = grid:is_clear(place, place, as_person) and grid:find_path(posts[1] or place, place, as_person)
  return path and path.length < 2 * NEIGHBOURHOOD or false
end

---Some places, a few metres apart, that a person can walk between.
---@param world kipup.World
---@param count integer
---@return kipup.vec3[]
function map.posts(world, count)
  local posts, grid = {}, world.space --[[@as kipup.Grid]]
  for try = 1, 100000 do
    if try % 2000 == 0 then posts = {} end -- The first one is in a cupboard: start again.
    local place = random_place(grid, posts[1])
    if suits(grid, posts, place) then posts[#posts + 1] = place end
    if #posts == count then return posts end
  end
  error(("the map has no room for %d posts"):format(count))
end

return map
