-- The window's loop. It knows a game only as a source of ticks, which may be a world that runs
-- here, a recording, or a world that follows a server.
local Controls = require "kipup.viewer.controls"
local core = require "kipup.core"
local Director = require "kipup.viewer.director"
local displays = require "kipup.viewer.displays"
local frames = require "kipup.debug.frames"
local handle_event = require "kipup.viewer.events"
local hud = require "kipup.viewer.hud"
local Meter = require "kipup.viewer.meter"
local native = require "kipup.viewer.native"
local new_picture = require "kipup.viewer.picture"
local Notices = require "kipup.viewer.notices"
local Pace = require "kipup.viewer.pace"
local panels = require "kipup.viewer.panels"

local SHORTEST_FRAME = 1 / 125 -- Where nothing waits for the screen's refresh.
local LONGEST_TICKING = 0.1 -- In one frame, so that a slow game still answers its keys.
local SECONDS_SOUGHT_IN_VIEW = 0.5
local SOFTWARE_DRIVERS = { "llvmpipe", "softpipe", "swrast", "Software" }
local SELECTION_PEN = { color = "#2f6fed", filled = true, layer = "colliders" }

---Where the window's ticks come from.
---@class kipup.viewer.Source
---@field world kipup.World A seek or a tick may replace it.
---@field advance fun(self: kipup.viewer.Source): boolean Runs a tick, or gives false if there are no more.
---@field playable? boolean Whether the controls feed `world.input`.
---@field pausable? boolean Whether time may be stopped and slowed, as a server's may not.
---@field idle? fun(self: kipup.viewer.Source) Called in each frame that has no tick.
---@field controls? fun(self: kipup.viewer.Source): kipup.Controls? Asked at the start and after a reload.
---@field player? fun(self: kipup.viewer.Source): any What to follow, in place of the actor tagged "player".
---@field status? fun(self: kipup.viewer.Source): string A few words for the top line.
---@field seek? fun(self: kipup.viewer.Source, tick: integer) With it, the window stays open at the end.
---@field first_tick? integer With `last_tick`, what can be sought.
---@field last_tick? integer
---@field is_closing? fun(self: kipup.viewer.Source): boolean Asked in each frame.

---@class kipup.viewer.WindowOptions
---@field title string
---@field width integer
---@field height integer
---@field mask integer The layers to begin with.
---@field paused boolean

---@class kipup.viewer.Window
---@field source kipup.viewer.Source
---@field world kipup.World
---@field display kipup.viewer.Display
---@field scene kipup.viewer.Scene
---@field fine boolean
---@field width integer
---@field height integer
---@field mask integer
---@field pace kipup.viewer.Pace
---@field director kipup.viewer.Director
---@field controls kipup.viewer.Controls
---@field notices kipup.viewer.Notices
---@field meter? kipup.viewer.Meter
---@field pointer { x: number, y: number, way: number } `way` counts pixels since a button went down.
---@field selected? kipup.Actor
---@field help boolean
---@field open boolean
---@field wants_picture boolean
---@field frame_seconds number Smoothed.
---@field private connections kipup.Connection[]
---@field private captured? table What the scene was captured with, if it is still good.
local Window = {}
Window.__index = Window

---@return any
function Window:player()
  if self.source.player then return self.source:player() end
  return self.world:actor { tag = "player" }
end

---Whether the game has this control, so that the viewer must leave it alone.
---@param control string
---@return boolean
function Window:is_games(control) return self.source.playable == true and self.controls:uses(control) end

---The first key that runs a shortcut here, if any does.
---@param shortcut kipup.viewer.Shortcut
---@return string?
function Window:key_of(shortcut)
  if shortcut.needs and not self.source[shortcut.needs] then return nil end
  for _, key in ipairs(shortcut.keys) do
    if not self:is_games(key) then return key end
  end
end

function Window:feed()
  if self.source.playable then self.controls:feed(self.world.input, self.director.camera) end
end

function Window:bind_controls()
  local bound, problem = self.controls:bind(self.source.controls and self.source:controls())
  if not bound then self.notices:add_fault(problem --[[@as string]]) end
end

function Window:track()
  self.director:track(function() return self:player() end)
end

---@param subject any Nil frees the camera.
function Window:follow(subject)
  self.director:follow(subject)
  self:track()
end

function Window:mark_selection()
  local actor = self.selected
  local focus = actor and frames.focus(actor)
  if not (actor and focus) then return end
  local feet = actor.character and actor.character.position or focus
  self.world:draw_arc(feet + core.api.up * 0.02, { 0.6, 0, 0 }, core.api.up, 2 * math.pi, SELECTION_PEN)
end

function Window:capture()
  frames.capture(self.world, self.mask, self.scene, function() self:mark_selection() end)
  self.captured = { selected = self.selected }
end

function Window:detach()
  for _, connection in ipairs(self.connections) do connection:cancel() end
  if self.meter then self.meter:close() end
end

---The actor with the same number in the present world.
---@param actor any
---@return kipup.Actor?
function Window:namesake(actor)
  if core.api.type(actor) ~= "Actor" then return nil end
  for _, other in ipairs(self.world:actors()) do
    if other.id == actor.id then return other end
  end
end

---Takes up the source's world, if that is a new one.
function Window:attach()
  if self.world == self.source.world then return end
  self:detach()
  self.world, self.scene, self.captured = self.source.world, native.scene(), nil
  self.connections = self.notices:listen(self.world)
  table.insert(self.connections, self.world:observe("reload", function(report)
    if report.ok then self:bind_controls() end
    self.captured = nil
  end))
  self.meter = self.meter and Meter.open(self.world)
  self.selected = self:namesake(self.selected)
  if self.director.followed then self:follow(self:namesake(self.director.followed) or self:player()) end
  core.set_draw_layers(self.world, self.mask)
end

---Only the last moments run in view, for the sake of their drawings. The rest is quicker unseen.
---@param tick number
function Window:seek(tick)
  local source = self.source
  local first, last = source.first_tick or 0, source.last_tick or 0
  tick = math.floor(math.max(first, math.min(tick, last)))
  local in_view = math.max(tick - self.world:ticks_in(SECONDS_SOUGHT_IN_VIEW), first)
  if tick < self.world.tick or in_view > self.world.tick then
    core.set_draw_layers(self.world, 0)
    source:seek(in_view)
    self:attach()
    core.set_draw_layers(self.world, self.mask)
  end
  source:seek(tick)
  self:attach()
  self:follow(self.director.followed)
  self.scene, self.captured = native.scene(), nil
end

---@param layer kipup.DrawLayer
function Window:toggle_layer(layer)
  self.mask, self.captured = self.mask ~ frames.BITS[layer], nil
  core.set_draw_layers(self.world, self.mask)
  self.notices:tell(layer .. (self.mask & frames.BITS[layer] ~= 0 and " on" or " off"), panels.DIM)
end

function Window:toggle_meter()
  if self.meter then self.meter:close() end
  self.meter = not self.meter and Meter.open(self.world) or nil
end

---@return boolean ticked
function Window:tick()
  self:feed()
  local ticked = self.source:advance()
  self:attach()
  if self.world.closed or not (ticked or self.source.seek) then self.open = false end
  if not ticked then self.pace.paused = true end
  self.captured = nil
  return ticked and self.open
end

---@param count integer
function Window:run_ticks(count)
  local deadline = native.seconds() + LONGEST_TICKING
  if count == 0 and self.source.idle then self.source:idle() end
  for left = count - 1, 0, -1 do
    if not self:tick() then return end
    self:track()
    if left <= 1 then self:capture() end -- The picture lies between the last two.
    if native.seconds() > deadline then return end
  end
end

function Window:save_picture()
  local path = ("kipup-%s-tick-%d.png"):format(os.date "%Y%m%d-%H%M%S", self.world.tick)
  local saved, _, detail = new_picture(self.width, self.height, self.display:pixels(), {}):save(path)
  self.notices:tell(detail or ("saved " .. path), saved and panels.GOOD or panels.BAD)
  self.wants_picture = false
end

---@return boolean? drawn, string? code, string? detail
function Window:draw()
  local display, camera = self.display, self.director.camera
  if not self.captured or self.captured.selected ~= self.selected then self:capture() end
  self.width, self.height = display:size()
  local begun, code, detail = display:begin(self.width, self.height, self.fine or self.wants_picture)
  if not begun then return nil, code, detail end
  local fraction = self.pace:fraction()
  display:draw(self.scene, fraction, camera:eye(), camera.target, camera.field_of_view, 0, 0, self.width, self.height)
  hud.draw(self, native.seconds())
  if self.wants_picture then self:save_picture() end
  display:present()
  return true
end

---One turn of the loop: events, ticks, and a picture.
---@param seconds number Since the last.
---@return boolean? drawn, string? code, string? detail
function Window:frame(seconds)
  while handle_event(self, native.next_event()) do end
  self.frame_seconds = self.frame_seconds + (seconds - self.frame_seconds) * math.min(seconds * 3, 1)
  if not self:is_games("pad rightx") then self.director:steer(seconds, self.controls:stick("right")) end
  self:run_ticks(self.pace:advance(seconds, self.world.hz))
  if self.world.closed or self.source.is_closing and self.source:is_closing() then self.open = false end
  if not self.open then return true end
  self.director:glide(seconds, self.pace:fraction())
  return self:draw()
end

function Window:close()
  self:detach()
  if not self.world.closed then core.set_draw_layers(self.world, 0) end
  displays.close()
end
Window.__close = Window.close

---@param display kipup.viewer.Display
---@return boolean
local function is_software(display)
  for _, name in ipairs(SOFTWARE_DRIVERS) do
    if display:driver():find(name, 1, true) then return true end
  end
  return false
end

---@param source kipup.viewer.Source
---@param options kipup.viewer.WindowOptions
---@return kipup.viewer.Window? window, string? code, string? detail
function Window.new(source, options)
  local controls = Controls.new()
  local bound, problem = controls:bind(source.controls and source:controls())
  if not bound then return nil, "controls", problem end
  local display, code, detail = displays.open(options.title, options.width, options.height)
  if not display then return nil, code, detail end
  local self = setmetatable({
    source = source, display = display, fine = not is_software(display), controls = controls,
    width = options.width, height = options.height, mask = options.mask,
    pace = Pace.new(options.paused), director = Director.new(), notices = Notices.new(native.seconds),
    pointer = { x = 0, y = 0, way = 0 }, connections = {},
    help = false, open = true, wants_picture = false, frame_seconds = 1 / 60,
  }, Window)
  self:attach()
  self:track()
  self:capture()
  self.director:cut(self.scene, self.width / self.height)
  return self
end

---Shows a source until its ticks run out or the window is closed.
---@param source kipup.viewer.Source
---@param options kipup.viewer.WindowOptions
---@return true? shown, string? code, string? detail
function Window.show(source, options)
  local window <close>, code, detail = Window.new(source, options)
  if not window then return nil, code, detail end
  local last = native.seconds()
  while window.open do
    native.sleep(last + SHORTEST_FRAME - native.seconds())
    local now = native.seconds()
    local drawn, cause, reason = window:frame(now - last)
    if not drawn then return nil, cause, reason end
    last = now
  end
  return true
end

return Window
