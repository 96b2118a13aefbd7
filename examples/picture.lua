-- A picture with no display, and with no game: what a capsule's two points mean.
--
--   LUA_CPATH="build/?.so" lua5.4 examples/picture.lua capsule.png
local kipup = require "kipup"

local world = kipup.world()
world:set_drawing(true)

local point0, point1 = kipup.vec3(0, 0.6, 0), kipup.vec3(0, 1.4, 0)
world:draw_capsule(point0, point1, 0.6, { color = "cyan" })
world:draw_text(point0, "point0")
world:draw_text(point1, "point1")
world:draw_arrow(point1, point1 + kipup.right * 0.6, { color = "red" })

local picture, _, why = world:screenshot(arg[1] or "capsule.png", { size = { 640, 480 } })
assert(picture, why)
