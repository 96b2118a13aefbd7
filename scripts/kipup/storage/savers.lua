-- How the library's own objects are saved.
local check = require "kipup.check"
local classes = require "kipup.actors.classes"
local core = require "kipup.core"
local games = require "kipup.game"
local lifecycle = require "kipup.actors.lifecycle"
local machine = require "kipup.actors.machine"
local records = require "kipup.actors.records"
local refusal = require "kipup.storage.refusal"
local schema = require "kipup.storage.schema"
local signals = require "kipup.tasks.signal"
local tasks = require "kipup.tasks.task"
local timers = require "kipup.actors.timers"

---@class kipup.Saver
---@field check? kipup.Check For what `restore` and `finish` read of the data themselves. Native calls check the rest.
---@field finish? fun(world: kipup.World, object: any, data: any) Runs once every object exists.
---@field save_world? fun(world: kipup.World): any For settings that belong to no object.
---@field restore_world? fun(world: kipup.World, data: any) Runs before any object is restored.
---@field is_shell? boolean `restore` gets raw data, and only `finish` gets the objects in it.
---@field label? fun(object: any): string What the path of an unsaveable value calls the object.

local savers = core.savers

local function class_named(world, name)
  return games.of(world).classes[name] or refusal.raise("incompatible", "the scripts have no behaviour %s", name)
end

local function save_actor(actor)
  local record = actor[records.KEY]
  return {
    id = actor.id,
    behaviour = record.class.name,
    alive = record.alive,
    state = record.state.name,
    arguments = record.arguments,
    entered = record.entered,
    memory = actor.memory,
    defaults = record.class.memory,
    character = record.alive and actor.character or nil,
    position = record.position or not record.alive and actor.position or nil,
    space = record.space,
    tags = actor.tags,
    history = actor.history,
    kept = record.kept,
    ability_data = record.ability_data,
    immune_until = record.immune_until,
  }
end

local function make_actor(world, data)
  local game = games.of(world)
  local class = not data.alive and (game.classes[data.behaviour] or classes.stand_in(data.behaviour))
  local record = lifecycle.blank(game, class or class_named(world, data.behaviour), data.id)
  record.alive, record.halted, record.main.order = data.alive, not data.alive, data.id
  return record.actor
end

local check_actor = schema.record {
  state = check.string,
  arguments = schema.arguments,
  entered = schema.count,
  memory = schema.table,
  defaults = schema.table,
  character = schema.optional(check.kind "Character"),
  position = schema.optional(check.vec3),
  tags = schema.list(check.string),
  history = schema.list(schema.record { state = check.string, tick = schema.count, cause = check.string }),
  kept = schema.optional(schema.map(check.string, schema.list(schema.table))),
  ability_data = schema.map(check.string, schema.table),
  immune_until = schema.count,
}

local function fill_actor(_, actor, data)
  check_actor(tostring(actor), "data", data)
  local record = actor[records.KEY]
  record.state = classes.state(record.class, data.state) or not record.alive and { name = data.state }
  if not record.state then refusal.raise("incompatible", "%s", classes.lacks_state(record.class, data.state)) end
  record.arguments, record.entered, record.space = data.arguments, data.entered, data.space
  record.kept, record.marked = data.kept, data.kept ~= nil
  record.ability_data, record.immune_until = data.ability_data, data.immune_until
  record.position = not data.character and core.api.vec3(data.position or nil) or nil
  record.restored, actor.memory = data, data.memory
  rawset(actor, "character", data.character or nil)
  for _, transition in ipairs(data.history) do
    machine.remember(record, transition.state, transition.tick, transition.cause)
  end
end

savers.Actor = {
  is_shell = true,
  label = tostring,
  save = save_actor,
  check = schema.record { id = schema.count, behaviour = check.string, alive = check.boolean },
  restore = make_actor,
  finish = fill_actor,
}

local check_timer = schema.record {
  event = check.string,
  arguments = schema.arguments,
  actor = schema.optional(check.kind "Actor"),
  period = schema.optional(schema.count),
  due = schema.optional(schema.count),
}

savers.Timer = {
  is_shell = true,
  label = function(timer) return ('the timer for "%s"'):format(timer.event) end,
  save = function(timer)
    local actor = timer.record and timer.record.actor
    return { event = timer.event, arguments = timer.arguments, actor = actor, period = timer.period, due = timer.due }
  end,
  restore = function(world) return timers.blank(games.of(world)) end,
  finish = function(_, timer, data)
    check_timer("timer", "data", data)
    timer.event, timer.arguments = data.event, data.arguments
    timer.record, timer.period = data.actor and data.actor[records.KEY] or false, data.period or false
    if data.due then timers.schedule(timer, data.due) end
  end,
}

local function mark() return true end

savers.Signal = { save = mark, restore = signals.new }
savers.Task = { save = mark, restore = tasks.cancelled }
savers.World = { save = mark, restore = function(world) return world end }
savers.Behaviour = {
  save = function(behaviour) return behaviour.name end,
  check = check.string,
  restore = function(world, name) return class_named(world, name).behaviour end,
}

return savers
