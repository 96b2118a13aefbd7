-- A client's copies of what the server has. A copied actor is of the client's own behaviour of the
-- same name, and runs no code: its state and the chosen fields of its memory come over the wire.
local behaviours = require "kipup.behaviour"
local catalogues = require "kipup.network.catalogue"
local classes = require "kipup.actors.classes"
local core = require "kipup.core"
local endpoints = require "kipup.network.endpoint"
local games = require "kipup.game"
local lifecycle = require "kipup.actors.lifecycle"
local machine = require "kipup.actors.machine"
local records = require "kipup.actors.records"
local roster = require "kipup.actors.roster"
local values = require "kipup.values"

local replicas = {}

local SHAPES = { sphere = true, capsule = true, box = true, hull = true, mesh = true, height_field = true }
local Stranger = behaviours.new("Stranger", {}) -- For a behaviour that only the server has.

---@class kipup.core.Replicas
---@field world kipup.World
---@field mirror kipup.core.Mirror
---@field level kipup.Body[]
---@field entries table<integer, { actor?: kipup.Actor, character?: kipup.Character, body?: kipup.Body }>
---@field ids table<any, integer>
---@field name_of kipup.core.Namer
---@field find kipup.core.Finder
local Replicas = {}
Replicas.__index = Replicas

---@param world kipup.World
---@param delay number In ticks.
---@return kipup.core.Replicas
function replicas.new(world, delay)
  local level, moving = endpoints.sort_bodies(world)
  for _, body in ipairs(moving) do body:destroy() end -- The server's come in their place.
  local self = { world = world, mirror = core.new_mirror(world, delay), level = level, entries = {}, ids = {} }
  self.name_of = function(object) return self.ids[object] end
  self.find = function(id, kind)
    local copy = catalogues.pick(self.entries[id], kind)
    return copy and copy.alive and copy or nil -- This client's scripts may have destroyed it.
  end
  return setmetatable(self, Replicas)
end

---@param description table
---@return kipup.Shape
local function make_shape(description)
  local kind, definition = description[1], description[2]
  if SHAPES[kind] then return core.api[kind](definition) end
  if kind ~= "compound" then error(("there is no shape %s"):format(core.describe(kind)), 0) end
  for _, child in ipairs(definition) do child.shape = make_shape(child.shape) end
  return core.api.compound(definition)
end

---@param id integer
---@param state string
---@param entry { actor?: kipup.Actor, character?: kipup.Character, body?: kipup.Body }
function Replicas:keep(id, state, entry)
  self:vanished(id)
  self.entries[id] = entry
  for _, object in pairs(entry) do self.ids[object] = id end
  local fits = self.mirror:add(id, entry.body or entry.character, state)
  if not fits then error("it does not fit this client's rig for it", 0) end
end

---@param id integer
---@param state string
---@param description table
function Replicas:body(id, state, description)
  local options = description.options
  options.shape = make_shape(description.shape)
  self:keep(id, state, { body = self.world:add_body(options) })
end

---@param game kipup.Game
---@param class kipup.Class
---@param character kipup.Character
---@param tags string[]
---@return kipup.Actor
local function add_silent_actor(game, class, character, tags)
  game.last_id = game.last_id + 1
  local record = lifecycle.blank(game, class, game.last_id)
  local actor = record.actor
  record.halted, record.state, record.entered = true, classes.start_state(class), game.tick
  record.arguments, actor.memory, character.actor = machine.NO_ARGUMENTS, values.copy(class.memory), actor
  rawset(actor, "character", character)
  roster.add(record)
  for _, tag in ipairs(tags) do actor:add_tag(tag) end
  return actor
end

---@param id integer
---@param state string
---@param description table
function Replicas:character(id, state, description)
  local game, name = games.of(self.world), description.behaviour
  local class = name and (game.classes[name] or classes.resolve(game, "World:join", Stranger))
  local options = values.copy(class and class.options.character or {})
  for key, value in pairs(description.options) do options[key] = value end
  local character = self.world:add_character(options)
  local actor = class and add_silent_actor(game, class, character, description.tags or {})
  self:keep(id, state, { character = character, actor = actor })
  if actor then games.notify(game, "spawn", actor) end
end

---@param id integer
function Replicas:vanished(id)
  local entry = self.entries[id]
  if not entry then return end
  self.entries[id] = nil
  self.mirror:remove(id)
  for _, object in pairs(entry) do self.ids[object] = nil end
  if entry.actor and entry.actor.alive then
    local record = entry.actor[records.KEY]
    record.alive, record.position = false, entry.actor.position
    roster.remove(record)
    games.notify(record.game, "despawn", entry.actor)
  end
  local object = entry.body or entry.character
  if object and object.alive then object:destroy() end
end

---@param index integer From 0.
function Replicas:left_level(index)
  local body = self.level[index + 1] or error(("the level has no body %d"):format(index), 0)
  if body.alive then body:destroy() end
end

---@param id integer
---@param name string
function Replicas:state(id, name)
  local actor = self.find(id, "A")
  if not actor or actor.state == name then return end
  local record, former = actor[records.KEY], actor.state
  record.state, record.entered = { name = name }, record.game.tick
  games.notify(record.game, "transition", actor, former, name, "server")
end

---A clip that this client's rig lacks is not worth the connection.
---@param id integer
---@param method "play"|"stop"
---@param first any
---@param second any
function Replicas:animate(id, method, first, second)
  local character = self.find(id, "C")
  if character then pcall(character[method == "play" and "play" or "stop"], character, first, second) end
end

---@param id integer
---@param field string
---@param value any
function Replicas:memory(id, field, value)
  local actor = self.find(id, "A")
  if actor then actor.memory[field] = value end
end

return replicas
