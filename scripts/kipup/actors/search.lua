-- Looking actors up by tag, behaviour, state and distance.
local check = require "kipup.check"
local classes = require "kipup.actors.classes"
local records = require "kipup.actors.records"
local roster = require "kipup.actors.roster"

local search = {}

---@class kipup.ActorFilter
---@field tag? string
---@field behaviour? kipup.Behaviour|string Its children count too.
---@field state? string
---@field near? kipup.Vector|kipup.Actor Sorts by distance. An actor is left out of its own list.
---@field within? number Metres from `near`.

local FILTER = {
  tag = check.string,
  behaviour = check.that("a Behaviour or its name", function(value)
    return type(value) == "string" or type(value) == "table" and value.states
  end),
  state = check.string,
  near = check.any,
  within = check.not_negative,
}

local function matches(record, filter)
  local behaviour = filter.behaviour
  if filter.state and record.state.name ~= filter.state then return false end
  return not behaviour or classes.descends_from(record.class, behaviour.name or behaviour)
end

local function by_distance(caller, actors, near, within)
  local origin = records.is_actor(near) and near.position or check.vec3(caller, "near", near)
  local found, distances = {}, {}
  for _, actor in ipairs(actors) do
    local distance = origin:distance(actor.position)
    if actor ~= near and distance <= within then
      found[#found + 1], distances[actor] = actor, distance
    end
  end
  table.sort(found, function(a, b)
    if distances[a] ~= distances[b] then return distances[a] < distances[b] end
    return a.id < b.id
  end)
  return found
end

---@param game kipup.Game
---@param caller string
---@param filter? kipup.ActorFilter
---@return kipup.Actor[]
function search.find(game, caller, filter)
  filter = check.options(caller, filter, FILTER)
  if filter.within and not filter.near then check.fail(caller, '"within" needs "near"') end
  local found = {}
  for _, actor in ipairs(roster.list(game, filter.tag)) do
    if matches(actor[records.KEY], filter) then found[#found + 1] = actor end
  end
  return filter.near and by_distance(caller, found, filter.near, filter.within or math.huge) or found
end

return search
