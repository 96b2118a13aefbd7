-- Everything that the window draws over the scene.
local frames = require "kipup.debug.frames"
local inspect = require "kipup.viewer.inspector"
local panels = require "kipup.viewer.panels"
local shortcuts = require "kipup.viewer.shortcuts"

local MARGIN, TIMELINE_HEIGHT = 10, 12
local POINTER_HELP = { { "click", "select" }, { "drag", "orbit" }, { "right drag", "pan" }, { "wheel", "zoom" } }

local hud = {}

---@param window kipup.viewer.Window
---@return kipup.viewer.Line
local function status_line(window)
  local world, pace = window.world, window.pace
  local speed = pace:speed() < 1 and ("1/%.0f speed  "):format(1 / pace:speed()) or ("%gx speed  "):format(pace:speed())
  return {
    pace.paused and "paused  " or pace:speed() ~= 1 and speed or "", panels.ACCENT,
    ("tick %d  %.1f s  "):format(world.tick, world.time), panels.TEXT,
    window.source.status and panels.shorten(window.source:status(), 60) .. "  " or "", panels.ACCENT,
    ("%.0f fps  H help"):format(1 / window.frame_seconds), panels.DIM,
  }
end

---@param lines kipup.viewer.Line[]
---@param title string
---@param rows string[][]
local function add_section(lines, title, rows)
  if rows[1] then lines[#lines + 1] = { title, panels.ACCENT } end
  for _, row in ipairs(rows) do
    local key = ("%-11s "):format(panels.shorten(row[1], 20))
    lines[#lines + 1] = { key, panels.TEXT, panels.shorten(row[2], 24), panels.DIM }
  end
end

---@param window kipup.viewer.Window
---@return kipup.viewer.Line[]
local function help_lines(window)
  local lines, rows = {}, table.move(POINTER_HELP, 1, #POINTER_HELP, 1, {})
  for _, shortcut in ipairs(shortcuts) do
    local key = shortcut.help and window:key_of(shortcut)
    if key then rows[#rows + 1] = { key:upper(), shortcut.help } end
  end
  add_section(lines, "game", window.source.playable and window.controls:describe() or {})
  add_section(lines, "viewer", rows)
  lines[#lines + 1] = { "layers", panels.ACCENT }
  for place, layer in ipairs(frames.LAYERS) do
    if place % 2 == 1 then lines[#lines + 1] = {} end
    local color = window.mask & frames.BITS[layer] ~= 0 and panels.GOOD or panels.DIM
    local line = lines[#lines]
    table.move({ place % 10 .. " ", panels.TEXT, ("%-13s"):format(layer), color }, 1, 4, #line + 1, line)
  end
  return lines
end

---The share of a recording that a pixel of the timeline stands for. Nil above the timeline.
---@param window kipup.viewer.Window
---@param x number
---@param y number
---@return number?
function hud.timeline_share(window, x, y)
  if not window.source.seek or y < window.height - 2 * MARGIN - TIMELINE_HEIGHT then return nil end
  return (x - MARGIN) / (window.width - 2 * MARGIN)
end

---@param window kipup.viewer.Window
---@return number top
local function draw_timeline(window)
  local display, top, width = window.display, window.height - MARGIN - TIMELINE_HEIGHT, window.width - 2 * MARGIN
  local first, last = window.source.first_tick, window.source.last_tick
  local share = (window.world.tick - first) / math.max(last - first, 1)
  display:panel(MARGIN, top, width, TIMELINE_HEIGHT, 0x1B2230E0, 4)
  display:panel(MARGIN + 3, top + 3, (width - 6) * share, TIMELINE_HEIGHT - 6, panels.ACCENT)
  return top
end

---@param window kipup.viewer.Window
---@param top number
---@param lines kipup.viewer.Line[]
---@return number bottom
local function draw_at_right(window, top, lines)
  local width, height = panels.measure(lines)
  panels.draw(window.display, window.width - MARGIN - width, top + MARGIN, lines)
  return top + MARGIN + height
end

---@param window kipup.viewer.Window
---@param now number
function hud.draw(window, now)
  local display, status, top = window.display, { status_line(window) }, 0
  panels.draw(display, MARGIN, MARGIN, status)
  local _, status_height = panels.measure(status)
  if window.help then panels.draw(display, MARGIN, 2 * MARGIN + status_height, help_lines(window)) end
  if window.meter then top = draw_at_right(window, top, window.meter:lines(now)) end
  if window.selected then
    draw_at_right(window, top, inspect(window.selected, panels.rows_in(window.height - top - 2 * MARGIN)))
  end
  local bottom = window.source.seek and draw_timeline(window) or window.height
  local notices = window.notices:lines(math.max(panels.columns_in(window.width - 2 * MARGIN), 8))
  if notices[1] then panels.draw(display, MARGIN, bottom - MARGIN - select(2, panels.measure(notices)), notices) end
end

return hud
