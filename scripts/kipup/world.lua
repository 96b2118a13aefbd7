-- A world's scripting methods, added to the native ones.
local check = require "kipup.check"
local core = require "kipup.core"
local digests = require "kipup.digests"
local events = require "kipup.actors.events"
local failures = require "kipup.failures"
local games = require "kipup.game"
local lifecycle = require "kipup.actors.lifecycle"
local machine = require "kipup.actors.machine"
local records = require "kipup.actors.records"
local search = require "kipup.actors.search"
local tasks = require "kipup.tasks.task"
local tick = require "kipup.tick"
local waiting = require "kipup.tasks.waiting"

local worlds = {}

---@class kipup.World: kipup.Waiter
---@field input kipup.Input
---@field memory table For what belongs to the game and to no actor. Saves keep it.
---@field space? kipup.Space Where actors find paths, unless they have a space of their own.
local World = core.World

local new_native_world, close_native = core.api.world, World.close

---@class kipup.WorldOptions
---@field on_error? "print"|"raise"|fun(failure: kipup.Failure) By default "raise" under busted, else "print".

local check_mode = check.choice("print", "raise")

---@param options? kipup.WorldOptions
---@return kipup.World
function worlds.new(options)
  local native, on_error = options, nil
  if type(options) == "table" and options.on_error then
    native, on_error = {}, options.on_error
    if type(on_error) ~= "function" then check_mode("kipup.world", "on_error", on_error) end
    for name, value in pairs(options) do
      if name ~= "on_error" then native[name] = value end
    end
  end
  local world = new_native_world(native)
  local game = games.of(world)
  game.on_error, game.options = on_error or game.on_error, native or {}
  world.input, world.memory = game.input, {}
  return world
end

local function advance(game)
  tick(game)
  failures.raise_pending(game)
end

---Runs some ticks.
---@param ticks? integer 1 by default.
function World:step(ticks)
  local game = games.between_ticks(self, "World:step")
  if ticks ~= nil then check.not_negative("World:step", "ticks", check.integer("World:step", "ticks", ticks)) end
  for _ = 1, ticks or 1 do
    if self.closed then break end
    advance(game)
  end
end

---Runs the ticks of some seconds.
---@param seconds number
function World:run(seconds)
  games.between_ticks(self, "World:run")
  self:step(self:ticks_in(check.not_negative("World:run", "seconds", seconds)))
end

---Runs until `predicate` gives a true value, which it returns. It asks before the first tick too.
---@param predicate fun(): any
---@param seconds? number The longest to run: 60 by default.
---@return any value, "timeout"? code, string? detail
function World:run_until(predicate, seconds)
  local game = games.between_ticks(self, "World:run_until")
  check.callback("World:run_until", "predicate", predicate)
  seconds = check.not_negative("World:run_until", "seconds", seconds or 60)
  local deadline = self.tick + self:ticks_in(seconds)
  while true do
    local value = predicate()
    if value then return value end
    if self.tick >= deadline then return nil, "timeout", ("it did not happen within %g s"):format(seconds) end
    advance(game)
  end
end

---Makes an actor, with the world's current code for the behaviour of that name.
---@param behaviour kipup.Behaviour|string
---@param options? kipup.SpawnOptions
---@return kipup.Actor
function World:spawn(behaviour, options)
  local game = games.open(self, "World:spawn")
  local actor = lifecycle.spawn(game, behaviour, options)
  failures.raise_pending(game)
  return actor
end

---A new list of the living actors that pass the filter: oldest first, or nearest first with `near`.
---@param filter? kipup.ActorFilter
---@return kipup.Actor[]
function World:actors(filter) return search.find(games.open(self, "World:actors"), "World:actors", filter) end

---The first actor that `actors` would list.
---@param filter? kipup.ActorFilter
---@return kipup.Actor?
function World:actor(filter) return search.first(games.open(self, "World:actor"), "World:actor", filter) end

---Calls `listener(target, ...)` for every event of this name, after the target's own handler.
---@param event string
---@param listener fun(target: any, ...: any)
---@return kipup.Connection
function World:on(event, listener)
  check.string("World:on", "event", event)
  check.callback("World:on", "listener", listener)
  return games.connect(games.open(self, "World:on").listeners, event, listener)
end

---Queues an event for the next tick's listeners, with false as its target.
---@param event string
---@param ... any
function World:send(event, ...)
  events.send(games.open(self, "World:send"), check.string("World:send", "event", event), false, ...)
end

---@alias kipup.Topic
---| "spawn" (actor)
---| "despawn" (actor)
---| "transition" (actor, from, to, cause)
---| "log" (actor, text)
---| "error" (failure)
---| "load" (path, text)
---| "reload" (report)
---| "input" (changes)
---| "console" (text)
---| "before_tick"
---| "after_tick"

local check_topic = check.choice(
  "spawn", "despawn", "transition", "log", "error", "load", "reload", "input", "console", "before_tick", "after_tick"
)

---Lets a tool hear at once of what the library does. An observer must not change the game.
---@param topic kipup.Topic
---@param observer function
---@return kipup.Connection
function World:observe(topic, observer)
  check_topic("World:observe", "topic", topic)
  check.callback("World:observe", "observer", observer)
  return games.connect(games.open(self, "World:observe").observers, topic, observer)
end

---A digest of the whole game: bodies, characters, the random stream, actors and memory. Equal
---inputs give equal hashes on every platform.
---@return integer
function World:hash() ---@diagnostic disable-line: duplicate-set-field
  return digests.of_game(games.open(self, "World:hash"))
end

---Ends every task, which runs their <close> variables, and frees the world. Later calls on it fail.
function World:close() ---@diagnostic disable-line: duplicate-set-field
  local game = games.of(self)
  if self.closed then return end
  for _, actor in ipairs(table.move(game.actors, 1, #game.actors, 1, {})) do
    local record = actor[records.KEY]
    record.halted = true
    machine.when_idle(record, machine.stop_tasks)
  end
  tasks.cancel_all(game.free_tasks)
  close_native(self)
end

waiting.add_to(World, "World", function(world, caller) return games.open(world, caller), false end)

return worlds
