-- Takes a walker over a link. A reload or a restore starts its state again, which would leave it
-- in mid-air, so the crossing is kept as data, and a task of the actor's own then ends it.
local ability = require "kipup.ability"
local core = require "kipup.core"
local links = require "kipup.walking.links"
local machine = require "kipup.actors.machine"
local records = require "kipup.actors.records"
local tasks = require "kipup.tasks.task"

local crossings = {}

local NAME = "crossing"

-- How each stock script that leaves the ground goes on from halfway.
local RESUMED = { jump = links.land, ladder = links.ladder, drop = links.drop }

-- For each actor on a link: true, or the task that ends the crossing.
local under_way = setmetatable({}, { __mode = "k" }) ---@type table<kipup.Actor, true|kipup.Task>

---@param record kipup.Record
local function forget(record)
  under_way[record.actor] = nil
  if not record.restarting then record.ability_data[NAME] = nil end
end

---@param actor kipup.Actor
---@param kind kipup.LinkKind
---@param crossing kipup.Crossing
---@param script? kipup.LinkScript In place of the stock one.
---@return boolean? crossed False if the script gave up.
function crossings.cross(actor, kind, crossing, script)
  local record = records.of(actor, "walk_to")
  record.ability_data[NAME] = {
    kind = not script and kind,
    from = crossing.from,
    to = crossing.to,
    speed = crossing.speed,
    flying = actor.character.flying,
  }
  under_way[actor] = true
  local _ <close> = ability.defer(function() forget(record) end)
  return (script or links[kind])(actor, crossing)
end

---Waits for the end of a crossing that a reload or a restore came in the middle of.
---@param actor kipup.Actor
function crossings.await(actor)
  local task = under_way[actor]
  if task and task ~= true then task:join() end
end

---The data may come from a file.
---@param data table
---@return boolean
local function is_sound(data)
  local has_ends = core.api.type(data.from) == "vec3" and core.api.type(data.to) == "vec3"
  return has_ends and math.type(data.speed) ~= nil and data.speed > 0
end

---@param actor kipup.Actor
---@param data table
local function end_crossing(actor, data)
  if not (actor.character and actor.character.alive and is_sound(data)) then return end
  actor.character.flying = data.flying == true -- A save has a climber as flying.
  if RESUMED[data.kind] then RESUMED[data.kind](actor, data) end
end

---@param record kipup.Record
local function resume(record)
  local actor, data = record.actor, record.ability_data[NAME]
  if not data or under_way[actor] then return end
  local task = actor:task(end_crossing, data):detach()
  under_way[actor] = task
  tasks.when_ended(task, function() forget(record) end)
end

table.insert(machine.resumers, resume)

return crossings
