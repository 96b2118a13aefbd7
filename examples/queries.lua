-- Asks one scene each kind of query, prints the answers, and draws them:
--
--   build/kipup run examples/queries.lua --ticks 1 --screenshot queries.png
local kipup = require "kipup"

---@return kipup.Shape
local function hills()
  local heights = {}
  for row = 0, 16 do
    for column = 0, 16 do
      heights[#heights + 1] = 0.4 * math.sin(column / 2) * math.cos(row / 3)
    end
  end
  return kipup.height_field { heights = heights, columns = 17 }
end

---@return kipup.Shape
local function arch()
  local post = kipup.box { size = { 0.5, 3, 0.5 } }
  return kipup.compound {
    { shape = post, position = { -1.5, 1.5, 0 } },
    { shape = post, position = { 1.5, 1.5, 0 } },
    { shape = kipup.box { size = { 3.5, 0.5, 0.5 } }, position = { 0, 3.25, 0 } },
  }
end

---@param world kipup.World
local function level(world)
  local rock = kipup.hull { points = { { -1, 0, -1 }, { 1, 0, -1 }, { 1, 0, 1 }, { -1, 0, 1 }, { 0.3, 2, 0 } } }
  world:add_body { name = "hills", shape = hills(), position = { -8, 0, -8 } }
  world:add_body { name = "arch", shape = arch(), position = { -3, -0.4, -2 } }
  world:add_body { name = "rock", shape = rock, position = { 3, 0, -1 } }
end

---@param question string
---@param hit? kipup.Hit
local function report(question, hit)
  print(hit and ("%s: the %s, %.2f m away"):format(question, hit.body.name, hit.distance) or question .. ": nothing")
end

---@param world kipup.World
local function start(world)
  local person, crate = kipup.capsule { radius = 0.35, height = 1.8 }, kipup.box { size = { 3, 1, 1 } }
  report("a person walks through the arch", world:sweep(person, { -3, 1.5, 3 }, { -3, 1.5, -5 }))
  report("a wide crate follows", world:sweep(crate, { -3, 2, 5 }, { -3, 2, -5 }))
  report("a shot", world:raycast({ 6, 3, 5 }, { -3, -2, -6 }, 20))
  report("nearest to a bird", world:closest_point({ 0, 4, -2 }, 5))
  for _, hit in ipairs(world:overlap_sphere({ 4.5, 1, -2 }, 1.5)) do
    report("caught in a blast", hit)
  end
end

return { level = level, start = start }
