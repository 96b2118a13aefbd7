-- The script side of a world: its tasks, actors, events and loaded files.
local check = require "kipup.check"
local core = require "kipup.core"
local inputs = require "kipup.input"

local games = {}

local GAME = {} -- A key among the world's fields that no script can name.

---@class kipup.Game
---@field world kipup.World
---@field options table What the world was made with.
---@field input kipup.Input
---@field hz integer
---@field tick integer A copy of the world's, which is cheaper to read.
---@field stepping boolean Whether a tick is under way.
---@field resume function core.resume, or the profiler's wrapper of it.
---@field watch? fun(actor: kipup.Actor|false) The profiler's, told whose script runs next.
---@field ready kipup.Task[] The tasks that run in the next tick, in order.
---@field spare kipup.Task[] An empty list, kept to save making one each tick.
---@field woken kipup.Task[] The tasks that run as soon as they can, in no order.
---@field sleepers table<integer, table<kipup.Task, true>> By the tick at which they wake.
---@field free_tasks table<kipup.Task, true>
---@field task_count integer
---@field last_order integer
---@field actors kipup.Actor[] In the order of spawning.
---@field tagged table<string, kipup.Actor[]>
---@field squares table<number, table<kipup.Record, true>> The actors without a character, by place.
---@field last_id integer
---@field classes table<string, kipup.Class>
---@field events (table|false)[] For the next tick's handlers.
---@field delivering? (table|false)[] The events of this tick; those already handled are false.
---@field timers table<integer, table> Lists by the tick at which they fire, each with a count of `live` ones.
---@field listeners table<string, kipup.Connection[]>
---@field awaited table<string, true> The events that a task has ever waited for.
---@field observers table<string, kipup.Connection[]>
---@field files table<string, kipup.File> By absolute path.
---@field environment? table The globals of the loaded files.
---@field on_error "raise"|"print"|fun(failure: kipup.Failure)
---@field unraised? any A failure, or the error of one of the host's functions.
---@field console? table The globals of `world:evaluate`.
---@field batch? kipup.Batch The files that are being loaded.
---@field restored? boolean It came from a save.
---@field recorders table<kipup.Recorder, true> Those that are running.
---@field sources? table<string, string> Script texts by path, which stand in for the disk.

local Game = { __name = "Game" }

function Game:__close() self.stepping = false end

---@param world kipup.World
---@return kipup.Game
local function new_game(world)
  return setmetatable({
    input = inputs.new(),
    options = {},
    world = world,
    hz = world.hz,
    tick = world.tick,
    stepping = false,
    resume = core.resume,
    ready = {},
    spare = {},
    woken = {},
    sleepers = {},
    free_tasks = {},
    task_count = 0,
    last_order = 0,
    actors = {},
    tagged = {},
    squares = {},
    last_id = 0,
    classes = {},
    events = {},
    timers = {},
    listeners = {},
    awaited = {},
    observers = {},
    files = {},
    recorders = {},
    on_error = package.loaded.busted and "raise" or "print",
  }, Game)
end

---@param world kipup.World
---@return kipup.Game
function games.of(world)
  local fields = core.fields(world)
  local game = fields[GAME]
  if not game then
    game = new_game(world)
    fields[GAME] = game
  end
  return game
end

---The game of the world that a method was called on, which must not be closed.
---@param world kipup.World
---@param caller string
---@return kipup.Game
function games.open(world, caller)
  if core.api.type(world) ~= "World" then check.wrong(caller, "the world", "a World", world) end
  if world.closed then check.fail(caller, "the world is closed") end
  return games.of(world)
end

---The same, for a method that scripts cannot call.
---@param world kipup.World
---@param caller string
---@return kipup.Game
function games.between_ticks(world, caller)
  local game = games.open(world, caller)
  if game.stepping then check.fail(caller, "this can only be done between ticks, and not by a running script") end
  return game
end

---Calls one of the host's functions. Its error waits until the lists are sound again.
---@param game kipup.Game
---@param callback function
---@param ... any
function games.call_host(game, callback, ...)
  local ran, thrown = pcall(callback, ...)
  if not ran and game.unraised == nil then game.unraised = thrown end
end

---Tells the observers of `topic`, at once.
---@param game kipup.Game
---@param topic string
---@param ... any
function games.notify(game, topic, ...)
  local observers = game.observers[topic]
  if not observers then return end
  for index = 1, #observers do
    games.call_host(game, observers[index].callback, ...)
  end
end

---A listener or an observer, which can be taken off again.
---@class kipup.Connection
---Internal from here on.
---@field package lists table<string, kipup.Connection[]>
---@field package key string
---@field callback function
local Connection = { __name = "Connection" }
Connection.__index = Connection

local function ignore() end

---Stops the calls.
function Connection:cancel()
  local others = {} -- A new list, so that a loop over the old one is not disturbed.
  for _, connection in ipairs(self.lists[self.key] or {}) do
    if connection ~= self then others[#others + 1] = connection end
  end
  self.lists[self.key] = others[1] and others or nil
  self.callback = ignore
end
Connection.__close = Connection.cancel

---@param lists table<string, kipup.Connection[]>
---@param key string
---@param callback function
---@return kipup.Connection
function games.connect(lists, key, callback)
  local connection = setmetatable({ lists = lists, key = key, callback = callback }, Connection)
  lists[key] = lists[key] or {}
  table.insert(lists[key], connection)
  return connection
end

return games
