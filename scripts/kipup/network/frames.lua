-- A frame is one tick of a player's input: every action that is held, and those that were tapped
-- within the tick. It stands alone, so a lost one spoils no other.
local check = require "kipup.check"
local codec = require "kipup.network.codec"
local core = require "kipup.core"
local inputs = require "kipup.input"
local values = require "kipup.values"

local frames = {}

local LONGEST = 1000
local LONGEST_VECTOR = 1.001
local NO_TAPS = {}

---@class kipup.core.Frame
---@field held table<string, kipup.ActionValue>
---@field taps table<string, true>

---@type kipup.core.Frame
frames.NEUTRAL = { held = {}, taps = NO_TAPS }

---The frame that the coming tick will see.
---@param input kipup.Input
---@return string
function frames.capture(input)
  local down, taps = {}, nil
  for _, change in ipairs(input.pending) do
    local action, value = change[1], change[2]
    -- A press that the held value alone would not show: it is up again, or it was down before.
    if value == true and (down[action] == false or not input.latest[action]) then
      taps = taps or {}
      taps[action] = true
    end
    down[action] = value
  end
  local bytes = assert(codec.encode { input.latest, taps })
  if #bytes > LONGEST then check.fail("World:step", "the held actions take more than %d bytes", LONGEST) end
  return bytes
end

---A stick cannot be pushed past its rim, so a forged frame makes nobody faster.
---@param value any
---@return kipup.ActionValue?
local function within_reach(value)
  if type(value) == "number" then return math.max(-1, math.min(value, 1)) end
  if core.api.type(value) ~= "vec3" then return value == true or nil end
  return value:length() > LONGEST_VECTOR and value:normalized() or value
end

---@param bytes string
---@return kipup.core.Frame?
function frames.decode(bytes)
  local parts = #bytes <= LONGEST and codec.decode_table(bytes, 1) or {}
  local held, taps = parts[1], parts[2] or NO_TAPS
  if not values.is_plain(held) or not values.is_plain(taps) then return nil end
  for action, value in pairs(held) do
    held[action] = within_reach(value)
    if type(action) ~= "string" or held[action] == nil then return nil end
  end
  for action in pairs(taps) do
    if type(action) ~= "string" then return nil end
  end
  return { held = held, taps = taps }
end

---Whether no button goes up or down between two frames, so that one tick may take both.
---@param first kipup.core.Frame
---@param second kipup.core.Frame
---@return boolean
function frames.have_same_buttons(first, second)
  for action, value in pairs(first.held) do
    if value == true and second.held[action] ~= true then return false end
  end
  for action, value in pairs(second.held) do
    if value == true and first.held[action] ~= true then return false end
  end
  return not next(first.taps) and not next(second.taps)
end

---Starts a tick of `input` with a frame.
---@param input kipup.Input
---@param frame kipup.core.Frame
function frames.play(input, frame)
  for action in pairs(frame.taps) do input:tap(action) end
  for action in pairs(input.held) do
    if not frame.held[action] then input:set(action, false) end
  end
  for action, value in pairs(frame.held) do input:set(action, value) end
  inputs.advance(input)
end

return frames
