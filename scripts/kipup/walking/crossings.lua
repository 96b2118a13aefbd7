-- Takes a walker over a link. A reload or a restore starts its state again, which would leave it
-- in mid-air, so the crossing is kept as data, and a task of the actor's own then ends it.
local ability = require "kipup.ability"
local core = require "kipup.core"
local links = require "kipup.walking.links"
local machine = require "kipup.actors.machine"
local records = require "kipup.actors.records"
local tasks = require "kipup.tasks.task"

local crossings = {}

crossings.QUEUE_RADII = 4 -- How far from the end of a ladder a walker waits for its turn.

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

---The data may come from a file.
---@param data table
---@return boolean
local function is_sound(data)
  local has_ends = core.api.type(data.from) == "vec3" and core.api.type(data.to) == "vec3"
  return has_ends and math.type(data.speed) ~= nil and data.speed > 0
end

---Whether somebody is on a ladder, coming towards this end of it.
---@param actor kipup.Actor
---@param from kipup.vec3
---@param to kipup.vec3
---@return boolean
local function is_opposed(actor, from, to)
  local reach = 2 * actor.character.radius
  for _, other in ipairs(actor.world:actors { near = from, within = from:distance(to) + reach }) do
    local data = other[records.KEY].ability_data[NAME]
    if data and data.kind == "ladder" and is_sound(data) and data.to:distance(from) < reach then return true end
  end
  return false
end

---Two cannot pass on a ladder, so a walker stands back from its end until the way is free.
---@param actor kipup.Actor
---@param from kipup.vec3
---@param to kipup.vec3
---@param speed number
---@return boolean waited
function crossings.wait_turn(actor, from, to, speed)
  if not is_opposed(actor, from, to) then return false end
  local character = actor.character
  local aside = from + (from - to):level():normalized() * (crossings.QUEUE_RADII * character.radius)
  aside = select(4, character:can_move(aside)) or aside
  repeat
    character:steer(aside, speed)
    actor:wait()
  until character.mode ~= "standing" or not is_opposed(actor, from, to)
  return true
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
