-- The optional viewer, for specs. Without it they are pending.
require "kipup"
local load_viewer = require "kipup.debug.viewer"

local viewer = {}

viewer.available = load_viewer "native" ~= nil

function viewer.module(name) return assert(load_viewer(name)) end

-- Which of red, green and blue clearly leads at a pixel, or "grey".
function viewer.hue(picture, x, y)
  local red, green, blue = picture:pixel(x, y)
  if red > green + 50 and red > blue + 50 then return "red" end
  if green > red + 50 and green > blue + 50 then return "green" end
  if blue > red + 50 and blue > green + 50 then return "blue" end
  return "grey"
end

return viewer
