-- A profile as a file in the Chrome trace format, which Perfetto and chrome://tracing open.
-- Spans stay packed until the end, because formatting them would cost more than timing them.
local core = require "kipup.core"

local SPAN = "ddd"
local MAX_SPANS = 2000000
local STAGES_TRACK, STATES_TRACK = 1, 2

---@class kipup.Trace
---@field private chunks string[] The packed spans of the stages, a tick at a time.
---@field private states any[] Name, start and seconds, over and over.
---@field private span_count integer
---@field private ticks integer[] The tick of each chunk.
---@field truncated boolean Whether it grew too long, and lacks the later ticks.
local Trace = {}
Trace.__index = Trace

---@return kipup.Trace
function Trace.new()
  return setmetatable({ chunks = {}, ticks = {}, states = {}, span_count = 0, truncated = false }, Trace)
end

---@param count integer
---@return boolean
function Trace:has_room(count)
  self.span_count = self.span_count + count
  self.truncated = self.span_count > MAX_SPANS
  return not self.truncated
end

---@param world kipup.World
function Trace:add_tick(world)
  if self.truncated then return end
  local spans = core.profiler_spans(world)
  if not self:has_room(#spans // SPAN:packsize()) then return end
  local place = #self.chunks + 1
  self.chunks[place], self.ticks[place] = spans, world.tick
end

---@param name string
---@param start number
---@param seconds number
function Trace:add_state(name, start, seconds)
  if not self:has_room(1) then return end
  local states, last = self.states, #self.states
  states[last + 1], states[last + 2], states[last + 3] = name, start, seconds
end

---@param text string
---@return string
local function quote(text)
  if not utf8.len(text) then text = text:gsub("[\128-\255]", "?") end
  return '"' .. text:gsub('[%c"\\]', function(byte) return ("\\u%04x"):format(byte:byte()) end) .. '"'
end

-- Whole nanoseconds: "%f" would write a comma in some locales.
---@param seconds number
---@return string
local function microseconds(seconds)
  local nanoseconds = math.floor(seconds * 1e9)
  return ("%d.%03d"):format(nanoseconds // 1000, nanoseconds % 1000)
end

---@param name string
---@param track integer
---@param start number
---@param seconds number
---@param more string
---@return string
local function slice(name, track, start, seconds, more)
  local layout = ',\n{"name":%s,"ph":"X","pid":1,"tid":%d,"ts":%s,"dur":%s%s}'
  return layout:format(quote(name), track, microseconds(start), microseconds(seconds), more)
end

---@param spans string
---@param tick integer
---@return string
local function slices_of_tick(spans, tick)
  local slices, arguments = {}, (',"args":{"tick":%d}'):format(tick)
  for place = 1, #spans, SPAN:packsize() do
    local stage, start, seconds = SPAN:unpack(spans, place)
    slices[#slices + 1] = slice(core.stage_names[stage], STAGES_TRACK, start, seconds, arguments)
  end
  return table.concat(slices)
end

local HEAD = ([[
{"displayTimeUnit":"ms","otherData":{"kipup":%%s,"truncated":%%s},"traceEvents":[
{"name":"process_name","ph":"M","pid":1,"args":{"name":"kipup"}},
{"name":"thread_name","ph":"M","pid":1,"tid":%d,"args":{"name":"stages"}},
{"name":"thread_name","ph":"M","pid":1,"tid":%d,"args":{"name":"scripts, summed by state"}}]])
  :format(STAGES_TRACK, STATES_TRACK)

---@return string
function Trace:json()
  local parts, states = { HEAD:format(quote(core.api.version), self.truncated) }, self.states
  for place, spans in ipairs(self.chunks) do parts[#parts + 1] = slices_of_tick(spans, self.ticks[place]) end
  for place = 1, #states, 3 do
    parts[#parts + 1] = slice(states[place], STATES_TRACK, states[place + 1], states[place + 2], "")
  end
  parts[#parts + 1] = "\n]}\n"
  return table.concat(parts)
end

return Trace
