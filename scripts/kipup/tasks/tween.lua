-- Moves fields to their goals over time.
local check = require "kipup.check"
local core = require "kipup.core"
local easing = require "kipup.tasks.easing"
local signals = require "kipup.tasks.signal"
local values = require "kipup.values"

---@class kipup.TweenOptions
---@field time number Seconds.
---@field ease? kipup.Ease "linear" by default.

local check_ease_name = check.choice(table.unpack(values.sorted_keys(easing)))

local OPTIONS = {
  time = check.not_negative,
  ease = function(where, name, ease) return type(ease) == "function" or check_ease_name(where, name, ease) end,
}

local function along_line(from, to, fraction) return from + (to - from) * fraction end
local function along_arc(from, to, fraction) return from:slerp(to, fraction) end

local KINDS = {
  number = { check = check.number, blend = along_line },
  vec3 = { check = check.vec3, blend = along_line },
  quat = { check = check.quat, blend = along_arc },
}

local function read_tracks(where, target, goals)
  local tracks = {}
  for index, key in ipairs(values.sorted_keys(values.contents(goals))) do
    local from, name = target[key], values.path_step(key)
    local kind = KINDS[type(from) == "number" and "number" or core.api.type(from)]
    if not kind then check.wrong(where, "target" .. name, "a number, a vec3 or a quat", from) end
    tracks[index] = { key = key, from = from, to = kind.check(where, "goals" .. name, goals[key]), blend = kind.blend }
  end
  return tracks
end

---@param task kipup.Task
---@param where string
---@param target any
---@param goals table
---@param options kipup.TweenOptions
return function(task, where, target, goals, options)
  if type(target) ~= "userdata" then check.table(where, "target", target) end
  local tracks = read_tracks(where, target, check.table(where, "goals", goals))
  options = check.options(where, options, OPTIONS)
  local ticks = signals.ticks_of(task.game, where, "time", options.time)
  local ease = easing[options.ease or "linear"] or options.ease --[[@as function]]
  for tick = 1, ticks do
    local fraction = ease(tick / ticks)
    for _, track in ipairs(tracks) do
      target[track.key] = tick == ticks and track.to or track.blend(track.from, track.to, fraction)
    end
    coroutine.yield()
  end
end
