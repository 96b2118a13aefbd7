-- Stages a fight between the guard example's actors, and takes the README's picture of it.
--   LUA_CPATH="build/?.so" lua5.4 examples/picture.lua picture.png
local kipup = require "kipup"

local world = kipup.world()
local game = world:load((arg[0]:gsub("picture%.lua$", "guard.lua")))

local grid = kipup.grid { width = 16, depth = 10 }
world.space = grid
world:add_body { shape = kipup.box { size = { 200, 1, 200 } }, position = { 0, -0.5, 0 } }
for _, x in ipairs { 5, 11 } do
  grid:fill(x, 2, x + 2, 2, "wall")
  world:add_body { shape = kipup.box { size = { 3, 1.3, 1 } }, position = { x + 1.5, 0.65, 2.5 } }
end
for _, position in ipairs { { 10.9, 0.3, 4.9 }, { 11.6, 0.3, 5.1 }, { 11.25, 0.9, 5 } } do
  world:add_body { shape = kipup.box { size = { 0.6, 0.6, 0.6 } }, position = position, motion = "dynamic" }
end

local intruder = world:spawn(game.Intruder, { position = { 8.4, 0, 6.6 }, facing = { -1, 0, 0 } })
world:spawn(game.Guard, { position = { 6.4, 0, 6.4 }, facing = { 1, 0, 0 } })
world:spawn(game.Guard, { position = { 2, 0, 0.2 }, facing = { 1, 0, 1.2 } })

world:set_drawing { "colliders", "swings", "paths", "labels", "sight" }
world:run_until(function() return intruder.state == "down" end)
world:step(13)

local camera = { target = { 7.8, 0.85, 5.8 }, yaw = math.rad(12), pitch = math.rad(20), distance = 5.6 }
local picture, _, why = world:screenshot(arg[1] or "picture.png", { size = { 960, 440 }, camera = camera })
assert(picture, why)
