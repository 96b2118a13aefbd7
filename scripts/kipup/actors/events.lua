-- Events wait in a queue for the next tick's handlers. One is `{ name, target, ..., n =, actor = }`.
local check = require "kipup.check"
local classes = require "kipup.actors.classes"
local core = require "kipup.core"
local failures = require "kipup.failures"
local machine = require "kipup.actors.machine"
local records = require "kipup.actors.records"

local unpack, call = table.unpack, core.call

local events = {}

local MAX_QUEUED = 1000000

core.event_sources = core.event_sources or {}

---@param game kipup.Game
---@param name string
---@param actor kipup.Actor|false
---@param ... any
function events.send(game, name, actor, ...)
  check.string("send", "event", name)
  local queue = game.events
  if #queue >= MAX_QUEUED then check.fail("send", "%d events are already queued", MAX_QUEUED) end
  queue[#queue + 1] = { name, actor, n = select("#", ...) + 2, actor = actor, ... }
end

local function actor_of(target) return target.actor end

---Queues what the native layers report after a step.
---@param game kipup.Game
function events.collect(game)
  local queue, sources = game.events, core.event_sources
  local first = #queue + 1
  for index = 1, #sources do
    sources[index](game.world, queue)
  end
  for index = first, #queue do
    local event = queue[index] --[[@as table]]
    local actor = event[2] and select(2, pcall(actor_of, event[2])) -- The target may be destroyed.
    event.n, event.actor = event.n or #event, records.is_actor(actor) and actor
  end
end

local function deliver_to_actor(game, record, event)
  local name = event[1]
  local handler = classes.member(record.class, "handlers", name)
  if handler then
    if game.watch then game.watch(record.actor) end
    local actor = record.actor
    machine.react(record, handler.where, name, call(handler.body, actor, unpack(event, 3, event.n)))
  end
  local signal = record.signals and record.signals[name]
  if signal then signal:fire(unpack(event, 3, event.n)) end
end

local function deliver_to_listeners(game, listeners, event)
  if game.watch then game.watch(false) end
  for index = 1, #listeners do
    local kind, thrown, traceback = call(listeners[index].callback, unpack(event, 2, event.n))
    if kind then failures.report(game, failures.describe(game, kind, thrown, traceback)) end
  end
end

---Runs the handlers and the listeners of the events queued so far.
---@param game kipup.Game
function events.deliver(game)
  local queue = game.events
  if not queue[1] then return end
  game.events, game.delivering = {}, queue
  for index, event in ipairs(queue) do
    ---@cast event table
    queue[index] = false
    local record = event.actor and event.actor[records.KEY]
    if record and not record.halted then deliver_to_actor(game, record, event) end
    local listeners = game.listeners[event[1]]
    if listeners then deliver_to_listeners(game, listeners, event) end
  end
  game.delivering = nil
end

return events
