-- Hands each event of the keyboard, the mouse and the gamepads to the game or to the viewer.
local hud = require "kipup.viewer.hud"
local shortcuts = require "kipup.viewer.shortcuts"

local CLICK_PIXELS = 4 -- A longer way with the button down is a drag.

local SHORTCUTS = {}
for _, shortcut in ipairs(shortcuts) do
  for _, key in ipairs(shortcut.keys) do SHORTCUTS[key] = shortcut end
end

---@param window kipup.viewer.Window
local function click(window)
  local x, y = window.pointer.x, window.pointer.y
  local share = hud.timeline_share(window, x, y)
  if share then
    local source = window.source
    window:seek(source.first_tick + share * (source.last_tick - source.first_tick))
  else
    window.selected = window.director:pick(window.world:actors(), x, y, window.width, window.height)
  end
end

---@type table<string, fun(window: kipup.viewer.Window, ...: any)>
local handlers = {}

---@param window kipup.viewer.Window
function handlers.quit(window) window.open = false end

---@param window kipup.viewer.Window
---@param _ number
---@param notches number
function handlers.wheel(window, _, notches) window.director:zoom(notches) end

---@param window kipup.viewer.Window
---@param x number
---@param y number
function handlers.pointer(window, x, y)
  local pointer, controls = window.pointer, window.controls
  local across, down = x - pointer.x, y - pointer.y
  pointer.x, pointer.y, pointer.way = x, y, pointer.way + math.abs(across) + math.abs(down)
  if pointer.way <= CLICK_PIXELS then return end
  if controls:value("mouse left") ~= 0 then
    window.director:orbit(across, down)
  elseif controls:value("mouse right") + controls:value("mouse middle") ~= 0 then
    window.director:pan(across, down, window.height)
  end
end

---@param window kipup.viewer.Window
---@param control string
---@param value number
---@param repeated? boolean
function handlers.control(window, control, value, repeated)
  local switched = window.controls:set(control, value)
  if control:find "^mouse" and value ~= 0 then window.pointer.way = 0 end
  if control == "mouse left" and value == 0 and window.pointer.way <= CLICK_PIXELS and not window:is_games(control) then
    click(window)
  end
  if window:is_games(control) then
    -- Feeding at once keeps a press that is over before the next tick.
    if switched then window:feed() end
    return
  end
  local shortcut = value ~= 0 and SHORTCUTS[control]
  if shortcut and window:key_of(shortcut) and (shortcut.repeats or not repeated) then shortcut.run(window) end
end

---@param window kipup.viewer.Window
---@param kind? string As `native.next_event` gives it.
---@param ... any
---@return boolean handled False if there was no event.
return function(window, kind, ...)
  if kind then handlers[kind](window, ...) end
  return kind ~= nil
end
