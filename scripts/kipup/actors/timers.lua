-- Timers send events. They hold no code, so they pass through reloads and saves unchanged.
local check = require "kipup.check"
local events = require "kipup.actors.events"
local signals = require "kipup.tasks.signal"

local timers = {}

---An event that is to be sent later, once or again and again.
---@class kipup.Timer
---@field event string
---Internal from here on.
---@field game kipup.Game
---@field record kipup.Record|false
---@field arguments table
---@field due integer|false The tick whose handlers get the event.
---@field period integer|false In ticks.
local Timer = { __name = "Timer" }
Timer.__index = Timer

local function retire(timer)
  timer.due = false
  if timer.record then timer.record.timers[timer] = nil end
end

---Stops the timer.
function Timer:cancel()
  local bucket = self.game.timers[self.due]
  if not bucket then return end
  bucket.live = bucket.live - 1
  if bucket.live == 0 then self.game.timers[self.due] = nil end
  retire(self)
end
Timer.__close = Timer.cancel

---The seconds until it next fires, or nil once it has ended.
---@return number?
function Timer:remaining() return self.due and (self.due - self.game.tick) / self.game.hz or nil end

---@param timer kipup.Timer
---@param due integer
function timers.schedule(timer, due)
  local buckets, record = timer.game.timers, timer.record
  local bucket = buckets[due] or { live = 0 }
  timer.due, buckets[due] = due, bucket
  bucket[#bucket + 1], bucket.live = timer, bucket.live + 1
  if not record then return end
  record.timers = record.timers or {}
  record.timers[timer] = true
end

---@param game kipup.Game
---@return kipup.Timer
function timers.blank(game) return setmetatable({ game = game, record = false, due = false }, Timer) end

---@param game kipup.Game
---@param record kipup.Record|false
---@param caller "after"|"every"
---@param seconds number
---@param event string
---@param ... any
---@return kipup.Timer
function timers.start(game, record, caller, seconds, event, ...)
  local ticks = signals.ticks_of(game, caller, "seconds", seconds)
  check.string(caller, "event", event)
  local timer = timers.blank(game)
  timer.record, timer.event, timer.arguments = record, event, table.pack(...)
  timer.period = caller == "every" and ticks
  timers.schedule(timer, game.tick + ticks)
  return timer
end

---Queues the events of the timers that are due.
---@param game kipup.Game
function timers.fire(game)
  local bucket = game.timers[game.tick]
  if not bucket then return end
  game.timers[game.tick] = nil
  for _, timer in ipairs(bucket) do
    if timer.due then
      local actor, arguments = timer.record and timer.record.actor, timer.arguments
      events.send(game, timer.event, actor, table.unpack(arguments, 1, arguments.n))
      retire(timer)
      if timer.period then timers.schedule(timer, game.tick + timer.period) end
    end
  end
end

return timers
