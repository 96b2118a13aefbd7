-- Makes frames of debug drawing: the core's part, and what only scripts know about.
local check = require "kipup.check"
local core = require "kipup.core"

local vec3 = core.api.vec3

local frames = {}

---@type kipup.DrawLayer[]
frames.LAYERS = core.draw_layer_names

---Each layer's bit in a mask.
---@type table<string, integer>
frames.BITS = {}
for place, name in ipairs(frames.LAYERS) do frames.BITS[name] = 1 << place - 1 end

local BITS = frames.BITS
local ALL = (1 << #frames.LAYERS) - 1

---What is shown when nobody has chosen. The rest cover the picture in lines.
frames.USUAL = ALL & ~(BITS.navigation | BITS.joints | BITS.contacts)

---Checks a choice of layers, and gives it as a mask.
---@param where string
---@param name string
---@param layers kipup.DrawLayers
---@return integer
function frames.mask(where, name, layers)
  if type(layers) == "boolean" then return layers and frames.USUAL or 0 end
  if type(layers) == "string" then layers = { layers } end
  if type(layers) ~= "table" or next(layers) ~= nil and layers[1] == nil then
    check.wrong(where, name, "true, false, a layer's name or a list of them", layers)
  end
  local mask = 0
  for _, layer in ipairs(layers) do
    local bits = BITS[layer] or layer == "all" and ALL or layer == "usual" and frames.USUAL
    if not bits then
      local hint = core.suggest(layer, BITS)
      if hint == "" then hint = (" (the layers are %s)"):format(table.concat(frames.LAYERS, ", ")) end
      check.fail(where, "there is no layer %s%s", core.describe(layer), hint)
    end
    mask = mask | bits
  end
  return mask
end

---Where to look to see something: an actor, a character, a body or a point. Nil if it is gone.
---@param subject any
---@return kipup.vec3?
function frames.focus(subject)
  local kind = core.api.type(subject)
  if kind ~= "Character" and kind ~= "Body" then return subject and vec3(subject) end
  if not subject.alive then return nil end
  return kind == "Character" and subject.focus or subject.position
end

---Functions that add to each frame. They must change nothing, since a game may run unwatched.
---@type fun(world: kipup.World)[]
frames.drawers = {}

local Frame = {}

function Frame:__close()
  if self.world.closed then return end
  core.close_frame(self.world)
  core.set_draw_layers(self.world, self.recording)
end

---Calls `read` while a frame is open that has at least the layers of `mask`.
---@param world kipup.World
---@param mask integer
---@param read function
---@return any
function frames.read(world, mask, read)
  local recording = core.get_draw_layers(world)
  local _ <close> = setmetatable({ world = world, recording = recording }, Frame)
  core.set_draw_layers(world, recording | mask)
  core.open_frame(world)
  for _, draw in ipairs(frames.drawers) do draw(world) end
  return read()
end

---Copies a frame into one of the viewer's scenes.
---@param world kipup.World
---@param mask integer
---@param scene kipup.viewer.Scene
function frames.capture(world, mask, scene)
  frames.read(world, mask, function()
    local items, count, item_size = core.lend_frame(world)
    scene:capture(items, count, item_size, mask)
  end)
end

---The mask for an optional choice of layers: those being recorded, or else the usual ones.
---@param where string
---@param world kipup.World
---@param layers? kipup.DrawLayers
---@return integer
function frames.chosen(where, world, layers)
  if layers ~= nil then return frames.mask(where, "layers", layers) end
  local recording = core.get_draw_layers(world)
  return recording ~= 0 and recording or frames.USUAL
end

return frames
