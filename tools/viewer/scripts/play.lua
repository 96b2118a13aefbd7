-- The window on a world that runs in this process.
local check = require "kipup.check"
local frames = require "kipup.debug.frames"
local sizes = require "kipup.viewer.sizes"
local Window = require "kipup.viewer.window"

local play = {}

local OPTIONS = {
  title = check.string,
  size = sizes.check,
  layers = frames.mask,
  paused = check.boolean,
  controls = check.table,
  ticks = sizes.whole_number(0, math.maxinteger),
}

---Opens the window on any source of ticks.
---@param source kipup.viewer.Source
---@param options kipup.WindowOptions
---@return true? shown, string? code, string? detail
function play.source(source, options)
  local size = options.size or sizes.USUAL
  return Window.show(source, {
    title = options.title or "kipup",
    width = math.floor(size[1]),
    height = math.floor(size[2]),
    mask = frames.chosen("World:play", source.world, options.layers),
    paused = options.paused or false,
  })
end

---@param world kipup.World
---@param options? kipup.WindowOptions
---@return true? shown, string? code, string? detail
function play.world(world, options)
  options = check.options("World:play", options, OPTIONS)
  local last = world.tick + (options.ticks or math.huge)
  local source = { world = world, playable = true, pausable = true }
  function source.controls() return options.controls end
  function source.advance()
    if world.tick >= last then return false end
    world:step()
    return true
  end
  return play.source(source, options)
end

return play
