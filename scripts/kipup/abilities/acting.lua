-- Waiting on a clip, and staggering.
local ability = require "kipup.ability"
local check = require "kipup.check"
local core = require "kipup.core"

---@class kipup.Actor
local Actor = require "kipup.actor"

-- For each character that is waited on, a set of { clip, event, layer, passed }. A signal would
-- not do, since it passes on only the first of several events in one tick.
local watches = setmetatable({}, { __mode = "k" })

local function notice(set, event, clip, layer)
  for watch in pairs(set) do
    watch.passed = watch.passed or watch.event == event and watch.clip == clip and watch.layer == layer
  end
end

table.insert(core.event_sources, function(_, events)
  for index = 1, next(watches) and #events or 0 do
    local event = events[index]
    local set = event[1] == "animation" and watches[event[2]]
    if set then notice(set, table.unpack(event, 3, 5)) end
  end
end)

local function has_event(clip, name)
  for _, event in ipairs(clip.events) do
    if event.name == name then return true end
  end
  return name == "finished"
end

---Waits until the clip that is playing in a layer passes one of its events, or by default its end.
---@param event? string
---@param layer? integer 0 by default.
---@return true? passed
---@return "interrupted"? code
---@return string? detail
function Actor:wait_for_clip(event, layer)
  local where = "Actor:wait_for_clip"
  local character = ability.character(self, where)
  local clip, time = character:playing(layer)
  local watch = { clip = clip, event = check.string(where, "event", event or "finished"), layer = layer or 0 }
  if not clip then return nil, "interrupted", "no clip is playing" end
  if not has_event(clip, watch.event) then check.fail(where, "clip %q has no event %q", clip.name, event) end
  if watch.event == "finished" and time == clip.duration and time > 0 then return true end -- It is being held.
  local set = watches[character] or {}
  watches[character], set[watch] = set, true
  local _ <close> = ability.defer(function()
    set[watch] = nil
    watches[character] = next(set) and set or nil
  end)
  repeat
    self:wait()
  until watch.passed or character:playing(layer) ~= clip
  if watch.passed then return true end
  return nil, "interrupted", ("clip %q was stopped before %q"):format(clip.name, watch.event)
end

local STAGGER = { impulse = check.vec3, at = check.vec3, time = check.positive, strength = check.between(0, 1) }

---Reels from a blow without falling: the upper body gives way, and the legs step until its momentum
---is spent.
---@param options { impulse: kipup.Vector, at?: kipup.Vector, time?: number, strength?: number } The time is 0.6 s.
---@return true? recovered
---@return "not_standing"? code
---@return string? detail
function Actor:stagger(options)
  local where = "Actor:stagger"
  local character = ability.character(self, where)
  options = check.options(where, options, STAGGER)
  local impulse, time = check.vec3(where, "impulse", options.impulse), options.time or 0.6
  local velocity, ticks = (impulse / character.mass):project_on_plane(core.api.up), self.world:ticks_in(time)
  character:flinch { impulse = impulse, at = options.at, time = time, strength = options.strength }
  for tick = 0, ticks - 1 do
    if character.mode ~= "standing" then return nil, "not_standing", "it is not on its feet" end
    character:move(velocity * (1 - tick / ticks))
    self:wait()
  end
  return true
end
