-- A script that ran out of time was stopped at a point that no replay can hit again. So a recording
-- keeps what such a loop is likely to have changed: the actor's memory and the random stream.
local core = require "kipup.core"
local failures = require "kipup.failures"
local machine = require "kipup.actors.machine"
local records = require "kipup.actors.records"
local values = require "kipup.values"

local stops = {}

local SIMPLE = { number = true, string = true, boolean = true, vec3 = true, quat = true }

local function is_simple(value) return SIMPLE[core.api.type(value)] end

local function simple_part(memory, copies)
  if copies[memory] then return copies[memory] end
  local copy = {}
  copies[memory] = copy
  for key, value in pairs(memory) do
    if is_simple(key) and type(key) ~= "userdata" then
      if is_simple(value) then copy[key] = value end
      if values.is_plain(value) then copy[key] = simple_part(value, copies) end
    end
  end
  return copy
end

local function patch(memory, wanted, seen)
  if seen[memory] then return end
  seen[memory] = true
  for key, value in pairs(memory) do
    local is_recorded = type(key) ~= "userdata" and is_simple(key) and (is_simple(value) or values.is_plain(value))
    if is_recorded and wanted[key] == nil then memory[key] = nil end
  end
  for key, value in pairs(wanted) do
    if values.is_plain(value) and values.is_plain(memory[key]) then
      patch(memory[key], value, seen)
    else
      memory[key] = value
    end
  end
end

---@param world kipup.World
---@param failure kipup.Failure
---@return table
function stops.describe(world, failure)
  local actor, _, random = failure.actor, core.get_progress(world)
  local copied, memory = pcall(simple_part, actor and failure.kind == "time" and actor.memory or nil, {})
  return { actor = actor and actor.id, cause = failure.kind, random = random, memory = copied and memory or nil }
end

---Leaves the game as the recorded stop did, and stops the actor if its script got through this time.
---@param game kipup.Game
---@param stop table
---@param actor? kipup.Actor
function stops.enact(game, stop, actor)
  if actor and stop.memory then pcall(patch, actor.memory, values.copy(stop.memory), {}) end
  if actor and not actor.failure then
    machine.fail(actor[records.KEY], failures.describe(game, stop.cause))
  elseif game.stepping then
    core.set_progress(game.world, game.tick, stop.random)
  end
end

return stops
