-- Bakes a yard with a raised deck, and plans ways up: by the stairs, through a door, by a ladder.
--
--   kipup run examples/navmesh.lua --ticks 1 --screenshot yard.png --layers usual,navigation --camera fit=all
local kipup = require "kipup"

local vec3 = kipup.vec3

local function block(world, from, to)
  local lower, upper = vec3(from), vec3(to)
  world:add_body { shape = kipup.box { size = upper - lower }, position = (lower + upper) / 2 }
end

-- `kipup bake examples/navmesh.lua` calls this alone.
local function level(world)
  block(world, { -10, -1, -8 }, { 10, 0, 8 })
  block(world, { -10, 2.2, -8 }, { 10, 2.4, -4 }) -- The deck, with room to walk under it.
  for step = 1, 12 do
    block(world, { 7, 0, -4 }, { 10, step * 0.2, 1 - step * 0.35 })
  end
  block(world, { 3, 0, -4 }, { 3.2, 2, 3 }) -- A wall, with a doorway from z = 3 to 4.
  block(world, { 3, 0, 4 }, { 3.2, 2, 8 })
  block(world, { 3, 0, -8 }, { 3.2, 2.2, -4 })
end

local function start(world)
  local navmesh = assert(world:bake_navmesh())
  world.space = navmesh

  local function plan(title, profile)
    local path, code, detail = navmesh:find_path({ -8, 0, 6 }, { -4, 2.4, -6 }, { profile = profile })
    if not path then return print(("%s: %s (%s)"):format(title, code, detail)) end
    print(("%s: %.1f m"):format(title, path.length))
    world:draw_path(path.points, { time = 60 })
  end

  plan "by the stairs"
  navmesh:add_area("mud", { position = { -2, 0, 4.5 }, radius = 2 })
  plan("round the mud", { costs = { mud = 5 } })
  navmesh:add_obstacle { position = { 3.1, 1, 3.5 }, size = { 0.1, 2, 1 }, door = true }
  plan "with the door shut"
  plan("opening the door", { abilities = { "open_doors" } })
  navmesh:add_link { kind = "ladder", from = { -7, 0, -3.4 }, to = { -7, 2.4, -4.6 } }
  plan("by the ladder", { abilities = { "climb" } })
end

return { level = level, start = start }
