-- The methods that actors and worlds share: starting tasks and timers, and the ways to wait.
local check = require "kipup.check"
local core = require "kipup.core"
local games = require "kipup.game"
local scheduler = require "kipup.tasks.scheduler"
local signals = require "kipup.tasks.signal"
local tasks = require "kipup.tasks.task"
local timers = require "kipup.actors.timers"
local tween = require "kipup.tasks.tween"

local yield, unpack = coroutine.yield, table.unpack

local waiting = {}

---For each metatable's name, the way from an object to its game and its actor's record.
---@type table<string, fun(owner: any, caller: string): kipup.Game, kipup.Record|false>
local finders = {}

local function owner_of(owner, method)
  local kind = core.api.type(owner)
  local find = finders[kind] or check.wrong(method, "self", "an Actor or a World", owner)
  return find(owner, kind .. ":" .. method)
end

local function wait_seconds(seconds)
  local task = scheduler.waiter "wait"
  local ticks = seconds == nil and 1 or signals.ticks_of(task.game, "wait", "seconds", seconds)
  if ticks > 1 then return scheduler.park(task, ticks) end
  yield()
end

---What an actor and a world can both do. A task that a world starts is free: it ends by itself.
---@class kipup.Waiter
local Waiter = {}

---Waits this long and at least a tick; with no argument, for the next tick.
---@type fun(self: kipup.Waiter, seconds?: number)
Waiter.wait = core.make_wait(wait_seconds)

---Asks `predicate` now and then once a tick, and returns its first true value.
---@param predicate fun(): any
---@param timeout? number Seconds.
---@return any value, "timeout"? code, string? detail
function Waiter:wait_until(predicate, timeout)
  local game = scheduler.waiter("wait_until").game
  check.callback("wait_until", "predicate", predicate)
  local deadline = timeout and game.tick + signals.ticks_of(game, "wait_until", "timeout", timeout)
  while true do
    local value = predicate()
    if value then return value end
    if game.tick == deadline then return signals.timed_out(timeout) end
    yield()
  end
end

---Waits for an event: on an actor for one sent to it, on a world for any, with its target first.
---@param event string
---@param timeout? number Seconds.
---@return true? came, any ... The event's arguments, or "timeout" and a sentence.
function Waiter:wait_for(event, timeout)
  local game, record = owner_of(self, "wait_for")
  check.string("wait_for", "event", event)
  scheduler.waiter "wait_for"
  if record then
    record.signals, record.game.awaited[event] = record.signals or {}, true
    record.signals[event] = record.signals[event] or signals.new()
    return record.signals[event]:wait(timeout)
  end
  local signal = signals.new()
  local _ <close> = games.connect(game.listeners, event, function(...) signal:fire(...) end)
  return signal:wait(timeout)
end

---Starts `body(self, ...)` as a task, which first runs after the tasks that are already going.
---@param body function
---@param ... any
---@return kipup.Task
function Waiter:task(body, ...)
  local game, record = owner_of(self, "task")
  return tasks.start(game, record, check.callback("task", "body", body), self, ...)
end

---Starts `body(self, ...)` as a task after some seconds.
---@param seconds number
---@param body function
---@param ... any
---@return kipup.Task
function Waiter:delay(seconds, body, ...)
  local game, record = owner_of(self, "delay")
  local due = game.tick + signals.ticks_of(game, "delay", "seconds", seconds)
  check.callback("delay", "body", body)
  return tasks.start(game, record, function(...)
    if due > game.tick then scheduler.park(scheduler.waiter "delay", due - game.tick) end
    return body(...)
  end, self, ...)
end

---Starts a task that calls `callback(...)` for every fire of the signal from now on.
---@param signal kipup.Signal
---@param callback function
---@return kipup.Task
function Waiter:listen(signal, callback)
  local game, record = owner_of(self, "listen")
  signals.check("listen", "signal", signal)
  check.callback("listen", "callback", callback)
  local task
  task = tasks.start(game, record, function()
    while true do
      if not task.held[1] then signals.await(task) end
      local fired = table.remove(task.held, 1)
      callback(unpack(fired, 1, fired.n))
    end
  end)
  task.held = signals.subscribe(signal, task)
  return task
end

---Sends an event to this actor, or to this world's listeners, after some seconds.
---@param seconds number
---@param event string
---@param ... any
---@return kipup.Timer
function Waiter:after(seconds, event, ...)
  local game, record = owner_of(self, "after")
  return timers.start(game, record, "after", seconds, event, ...)
end

---Sends an event again and again, the first time one period from now.
---@param seconds number
---@param event string
---@param ... any
---@return kipup.Timer
function Waiter:every(seconds, event, ...)
  local game, record = owner_of(self, "every")
  return timers.start(game, record, "every", seconds, event, ...)
end

-- The branches of a race or an all. Closing the group cancels those that still run.
local Group = {}

function Group:__close()
  for index = #self, 1, -1 do
    self[index]:cancel()
  end
end

local check_branch = check.that("a function or a Task", function(branch)
  return type(branch) == "function" or core.api.type(branch) == "Task"
end)

---@param owner kipup.Waiter
---@param method string
---@param ... function|kipup.Task
---@return table group, kipup.Task parent
local function start_group(owner, method, ...)
  local game, record = owner_of(owner, method)
  local parent = scheduler.waiter(method)
  local group = { ... }
  for index = 1, select("#", ...) do
    check_branch(method, "argument #" .. index, group[index])
  end
  for index, branch in ipairs(group) do
    if type(branch) == "function" then group[index] = tasks.start(game, record, branch, owner) end
    if group[index] == parent then check.fail(method, "a task cannot wait for itself") end
  end
  return setmetatable(group, Group), parent
end

-- The first branch to return stops the others at once, before they run again in that tick.
local function await_first(group, parent, ticks)
  local ended, winner = signals.new(), nil
  local function settle()
    local any_running = false
    for index, branch in ipairs(group) do
      winner = winner or branch.status == "done" and index or nil
      any_running = any_running or branch.status == "running"
    end
    if winner or not any_running then ended:fire() end
    if winner then Group.__close(group) end
    return winner or not any_running
  end
  if settle() then return winner end
  for _, branch in ipairs(group) do
    tasks.when_ended(branch, settle)
  end
  local _ <close> = signals.subscribe(ended, parent)
  signals.await(parent, ticks)
  return winner
end

---Runs functions or tasks side by side until one returns, and cancels the others.
---@param ... function|kipup.Task
---@return integer? winner, any result, any ... Its place and its results, or nil, "cancelled" if none returned.
function Waiter:race(...)
  local group <close>, parent = start_group(self, "race", ...)
  local winner = await_first(group, parent)
  if not winner then return nil, "cancelled", "no branch of the race returned" end
  return winner, select(2, group[winner]:join())
end

---Runs functions or tasks side by side until all have returned.
---@param ... function|kipup.Task
---@return any[]? results, string? code, string? detail The first result of each, or why one did not return.
function Waiter:all(...)
  local group <close> = start_group(self, "all", ...)
  local results = {}
  for index, branch in ipairs(group) do
    local done, result, detail = branch:join()
    if not done then return nil, result, detail end
    results[index] = result
  end
  return results
end

---Runs `body(self, ...)`, and cancels it if it takes longer than some seconds.
---@param seconds number
---@param body function
---@param ... any
---@return true? done, any ... Its results, or "timeout" and a sentence.
function Waiter:timeout(seconds, body, ...)
  local game, record = owner_of(self, "timeout")
  scheduler.waiter "timeout"
  signals.ticks_of(game, "timeout", "seconds", seconds)
  local task <close> = tasks.start(game, record, check.callback("timeout", "body", body), self, ...)
  return task:join(seconds)
end

---Moves numbers, vectors and rotations in `target` to their `goals`, and waits until they are there.
---@param target any A table, or an object such as a body.
---@param goals table
---@param options kipup.TweenOptions
function Waiter:tween(target, goals, options) tween(scheduler.waiter "tween", "tween", target, goals, options) end

---@param methods table
---@param kind string
---@param find fun(owner: any, caller: string): kipup.Game, kipup.Record|false
function waiting.add_to(methods, kind, find)
  finders[kind] = find
  for name, method in pairs(Waiter) do
    methods[name] = method
  end
end

return waiting
