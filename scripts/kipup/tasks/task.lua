-- Tasks: functions that may wait, each owned by a state, an actor or the world.
local check = require "kipup.check"
local failures = require "kipup.failures"
local scheduler = require "kipup.tasks.scheduler"
local signals = require "kipup.tasks.signal"

local tasks = {}

local MAX_TASKS = 1000000

---A function that runs over many ticks.
---@class kipup.Task
---@field status "running"|"done"|"cancelled"|"failed"
---@field origin string The file and line that started it.
---Internal from here on.
---@field game kipup.Game
---@field record kipup.Record|false Of the actor that owns it.
---@field scope "run"|"state"|"actor"|"world" What it ends with.
---@field order number
---@field thread thread|function|false A function is called once a tick, and cannot wait.
---@field queued boolean Whether it is on one of the scheduler's lists.
---@field parked boolean
---@field due integer|false The tick at which a parked task wakes by itself.
---@field awaiting? boolean Whether it is parked for a signal.
---@field results? table
---@field ended? kipup.Signal
---@field endings? function[]
---@field held? table A subscription to a signal, which ends with the task.
local Task = { __name = "Task" }
Task.__index = Task

local function owner_set(task) return task.record and task.record.tasks or task.game.free_tasks end

local function conclude(task, status)
  task.status = status
  owner_set(task)[task] = nil
  task.game.task_count = task.game.task_count - 1
  if task.held then signals.unsubscribe(task.held) end
  if task.ended then task.ended:fire() end
  for _, action in ipairs(task.endings or {}) do
    action()
  end
end

local function report(task, failure)
  failure.origin = task.origin
  if task.record then return task.record.main:on_failure(failure) end
  failures.report(task.game, failure)
end

local function discard(task)
  local kind, thrown, traceback = scheduler.discard(task)
  if kind then report(task, failures.describe(task.game, kind, thrown, traceback)) end
end

---Internal: for the scheduler.
function Task:on_return()
  if self.status == "running" then conclude(self, "done") end
end

---Internal: for the scheduler.
---@param failure kipup.Failure
function Task:on_failure(failure)
  if self.status == "running" then conclude(self, "failed") end
  scheduler.discard(self)
  report(self, failure)
end

---Ends the task and runs its <close> variables. A task that cancels itself ends at its next wait.
function Task:cancel()
  if self.status ~= "running" then return end
  conclude(self, "cancelled")
  if scheduler.current() ~= self then return discard(self) end
  scheduler.after_current(function() discard(self) end)
end
Task.__close = Task.cancel

---Lets a task outlive the state that started it. It still ends with its actor.
---@return kipup.Task self
function Task:detach()
  if self.record then self.scope = "actor" end
  return self
end

---Waits for the task to end.
---@param timeout? number Seconds.
---@return true? done, any result, any ... What it returned, or "cancelled", "failed" or "timeout" and a sentence.
function Task:join(timeout)
  if self.status == "running" then
    if scheduler.waiter "Task:join" == self then check.fail("Task:join", "a task cannot wait for itself") end
    self.ended = self.ended or signals.new()
    if not self.ended:wait(timeout) then return signals.timed_out(timeout) end
  end
  if self.status == "done" then return true, table.unpack(self.results, 1, self.results.n) end
  return nil, self.status, ("the task started at %s did not finish"):format(self.origin)
end

---Calls `action` the moment that the task ends, by whatever route.
---@param task kipup.Task
---@param action function
function tasks.when_ended(task, action)
  task.endings = task.endings or {}
  table.insert(task.endings, action)
end

---The fields that the scheduler needs, with no coroutine yet.
---@param game kipup.Game
---@param record kipup.Record|false
---@param scope string
---@param order? number
---@return kipup.Task
function tasks.blank(game, record, scope, order)
  if not order then
    order = game.last_order + 1
    game.last_order = order
  end
  local task = { game = game, record = record, scope = scope, order = order, thread = false }
  task.queued, task.parked, task.due = false, false, false
  return task
end

local function scope_for(record)
  if not record then return "world" end
  local current = scheduler.current()
  return record.hook_scope or current and current.record == record and current.scope or "actor"
end

---@param game kipup.Game
---@param record kipup.Record|false
---@param body function
---@param ... any
---@return kipup.Task
function tasks.start(game, record, body, ...)
  if game.task_count >= MAX_TASKS then check.fail("task", "a world runs at most %d tasks", MAX_TASKS) end
  local task = setmetatable(tasks.blank(game, record, scope_for(record)), Task)
  local arguments = table.pack(...)
  task.status, task.origin = "running", failures.call_site()
  task.thread = coroutine.create(
    function() task.results = table.pack(body(table.unpack(arguments, 1, arguments.n))) end
  )
  owner_set(task)[task] = true
  game.task_count = game.task_count + 1
  scheduler.wake(task)
  return task
end

---What a task becomes in a save, since its coroutine cannot be kept.
---@return kipup.Task
function tasks.cancelled() return setmetatable({ status = "cancelled", origin = "a save" }, Task) end

---Cancels the tasks of a set, the youngest first.
---@param set table<kipup.Task, true>
---@param scopes? table<string, true> Only those with one of these scopes.
function tasks.cancel_all(set, scopes)
  if not next(set) then return end
  local chosen = {}
  for task in pairs(set) do
    if not scopes or scopes[task.scope] then chosen[#chosen + 1] = task end
  end
  scheduler.sort(chosen)
  for index = #chosen, 1, -1 do
    chosen[index]:cancel()
  end
end

return tasks
