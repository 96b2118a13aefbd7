-- Turns the plan into bodies, spaces to find paths in, and actors.
local kipup = require "kipup"
local fixtures = require "fixtures"
local guards = require "guards"
local plan = require "plan"

local vec3 = kipup.vec3

local level = { SIZE = vec3(24, 12, 24) }

local STOREY, SLAB, STEP = 3, 0.2, 0.3
local HEIGHTS = { ["@"] = STOREY - SLAB, ["#"] = 2, ["="] = 1.15 }
local VERGE, COUNTRYSIDE = vec3(3, 0, 3), 30
local CRATE = kipup.box { size = { 0.8, 0.8, 0.8 } }

---@class heist.Patch A rectangle of one character.
---@field mark string
---@field center kipup.vec3 On the floor.
---@field size kipup.vec3 With no height.

---Takes the largest rectangle of one character that starts here out of the rows.
---@param rows string[]
---@param x integer
---@param z integer
---@return integer width, integer depth
local function cut(rows, x, z)
  local mark = rows[z]:sub(x, x)
  local run, depth = mark == "c" and mark or rows[z]:match("^[" .. mark:gsub("%p", "%%%0") .. "]+", x), 0
  repeat
    rows[z + depth] = rows[z + depth]:sub(1, x - 1) .. (" "):rep(#run) .. rows[z + depth]:sub(x + #run)
    depth = depth + 1
  until mark == "c" or (rows[z + depth] or ""):sub(x, x + #run - 1) ~= run
  return #run, depth
end

---@param origin kipup.vec3
---@return heist.Patch[] patches The floors themselves have the mark "_".
local function read_plan(origin)
  local patches = {}
  local function add(mark, corner, width, depth)
    local size = vec3(width, 0, depth)
    patches[#patches + 1] = { mark = mark, center = origin + corner + size / 2, size = size }
  end
  for floor, text in ipairs(plan.floors) do
    local rows, y = {}, (floor - 1) * STOREY
    for row in text:gmatch "%S+" do rows[#rows + 1] = row end
    if floor > 1 then add("_", vec3(0, y, 0), #rows[1], #rows) end
    for z = 1, #rows do
      for x = 1, #rows[z] do
        local mark = rows[z]:match("^[^ .]", x)
        if mark then add(mark, vec3(x - 1, y, z - 1), cut(rows, x, z)) end
      end
    end
  end
  return patches
end

---@param world kipup.World
---@param foot kipup.vec3
---@param size kipup.vec3
local function add_block(world, foot, size)
  world:add_body { shape = kipup.box { size = size }, position = foot + kipup.up * (size.y / 2) }
end

---@param world kipup.World
---@param patch heist.Patch
local function raise(world, patch)
  local center, size = patch.center, patch.size
  if HEIGHTS[patch.mark] then add_block(world, center, size + kipup.up * HEIGHTS[patch.mark]) end
  if patch.mark == "_" then add_block(world, center - kipup.up * SLAB, size + kipup.up * SLAB) end
  if patch.mark ~= "^" then return end
  local steps = math.floor(STOREY / STEP + 0.5)
  local tread = size.z / steps
  for step = 1, steps do
    add_block(world, center + vec3(0, 0, size.z / 2 - (step - 0.5) * tread), vec3(size.x, step * STEP, tread))
  end
end

---@param world kipup.World
---@param origin kipup.vec3 Its north-west corner.
function level.build_house(world, origin)
  for _, patch in ipairs(read_plan(origin)) do raise(world, patch) end
end

---@param world kipup.World
---@param corner kipup.vec3 The origin of the furthest house.
function level.lay_ground(world, corner)
  local size = (corner + level.SIZE):level()
  add_block(world, size / 2 - kipup.up, size + vec3(2 * COUNTRYSIDE, 1, 2 * COUNTRYSIDE))
end

---@alias heist.Spaces { Guard: kipup.Navmesh, Brute: kipup.Navmesh, Scout: kipup.Voxels }

---A space for each kind of body, over the houses from one origin to another.
---@param world kipup.World
---@param first kipup.vec3
---@param last kipup.vec3
---@return heist.Spaces
function level.bake(world, first, last)
  local lower, upper = first - VERGE, last + level.SIZE + VERGE
  local profiles, region = { guards.PERSON, guards.GIANT }, { lower - kipup.up, upper }
  local people, brutes = world:bake_navmesh { profiles = profiles, region = region, cell = 0.16 }
  return { Guard = people, Brute = brutes, Scout = world:bake_voxels { region = { lower, upper }, cell = 0.5 } }
end

---@param world kipup.World
---@param patch heist.Patch
---@param spaces heist.Spaces
local function furnish(world, patch, spaces)
  local mark, center = patch.mark, patch.center
  if mark == "c" then
    world:add_body { shape = CRATE, position = center + kipup.up * 0.4, motion = "dynamic", mass = 15 }
  elseif fixtures[mark] then
    world:spawn(fixtures[mark], { position = center, memory = { size = patch.size, spaces = spaces } })
  end
end

---@param world kipup.World
---@param places table<string, kipup.vec3[]>
---@param spaces heist.Spaces
local function post_patrols(world, places, spaces)
  for name, routes in pairs(plan.patrols) do
    for _, letters in ipairs(routes) do
      local route, altitude = {}, name == "Scout" and 3 or 0
      for letter in letters:gmatch "." do route[#route + 1] = places[letter][1] + kipup.up * altitude end
      world:spawn(guards.kinds[name], { position = route[1], space = spaces[name], memory = { route = route } })
    end
  end
end

---Puts the props, the links and the watch into a house.
---@param world kipup.World
---@param origin kipup.vec3
---@param spaces heist.Spaces
---@return table<string, kipup.vec3[]> places By their marks in the plan, lowest first.
function level.populate(world, origin, spaces)
  local places = {}
  for _, patch in ipairs(read_plan(origin)) do
    places[patch.mark] = places[patch.mark] or {}
    table.insert(places[patch.mark], patch.center)
    furnish(world, patch, spaces)
  end
  spaces.Guard:add_link { kind = "jump", from = places.O[2], to = places.O[1], one_way = true }
  spaces.Guard:add_link { kind = "ladder", from = places.L[1], to = places.L[2] }
  world:spawn(fixtures.Ladder, { position = places.L[1], memory = { other_end = places.L[2] } })
  world:spawn(fixtures.Ladder, { position = places.L[2], memory = { other_end = places.L[1] } })
  post_patrols(world, places, spaces)
  return places
end

return level
