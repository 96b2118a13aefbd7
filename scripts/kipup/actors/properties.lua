-- An actor's metatable. Its computed fields read the record, so they cannot go out of step.
local check = require "kipup.check"
local classes = require "kipup.actors.classes"
local machine = require "kipup.actors.machine"
local records = require "kipup.actors.records"
local roster = require "kipup.actors.roster"
local values = require "kipup.values"

local KEY = records.KEY

local methods = {}

---@type table<string, fun(record: kipup.Record): any>
local getters = {}

---@type table<string, fun(record: kipup.Record, value: any)>
local setters = {}

function getters.state(record) return record.state.name end
function getters.state_time(record) return (record.game.tick - record.entered) / record.game.hz end
function getters.behaviour(record) return record.class.name end
function getters.start(record) return classes.start(record.class) end
function getters.tags(record) return values.sorted_keys(record.tags) end
function getters.invulnerable(record) return record.game.tick < record.immune_until end
function getters.alive(record) return record.alive end
function getters.failure(record) return record.failure end
function getters.space(record) return record.space end
function setters.space(record, space) record.space = space end

-- A despawned actor stays where it was last.
function getters.position(record) return record.position or record.actor.character.position end

function setters.position(record, position)
  position = check.vec3("Actor.position", "position", position)
  if record.position then
    record.position = position
    roster.file(record)
  else
    record.actor.character.position = position
  end
end

---@class kipup.Transition
---@field state string The state that was entered.
---@field tick integer
---@field cause string "spawn", "return", "interrupt", "switch", or the event of a handler.

function getters.history(record)
  local history, ring = {}, record.history
  for count = math.max(0, record.transitions - machine.HISTORY_LENGTH), record.transitions - 1 do
    local at = count % machine.HISTORY_LENGTH * 3
    history[#history + 1] = { state = ring[at + 1], tick = ring[at + 2], cause = ring[at + 3] }
  end
  return history
end

local metatable = { __name = "Actor" }

function metatable.__index(actor, key)
  local method = methods[key]
  if method then return method end
  local get = getters[key]
  if get then return get(actor[KEY]) end
end

function metatable.__newindex(actor, key, value)
  if setters[key] then return setters[key](actor[KEY], value) end
  local where = "Actor" .. values.path_step(key)
  if key == "state" then check.fail(where, "return a state's name, or call actor:switch") end
  if getters[key] or methods[key] then check.fail(where, "it is read-only") end
  check.fail(where, "there is no such field; keep your own in actor.memory")
end

function metatable.__tostring(actor) return ("%s#%d"):format(actor[KEY].class.name, actor.id) end

return { methods = methods, getters = getters, metatable = metatable }
