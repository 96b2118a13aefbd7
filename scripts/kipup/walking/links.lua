-- How a walker crosses each kind of link. `walk_to` takes others in its `links` option.
local ability = require "kipup.ability"
local core = require "kipup.core"

local vec3 = core.api.vec3

---@class kipup.Crossing
---@field id integer Of the link, the door or the portal.
---@field from kipup.vec3
---@field to kipup.vec3
---@field speed number The walk's.
---@field space kipup.Space

---Takes the actor over a link. It may wait, and may give up with `false`.
---@alias kipup.LinkScript fun(actor: kipup.Actor, crossing: kipup.Crossing): boolean?

---@type table<string, kipup.LinkScript>
local links = {}

local STRAIGHT = { avoid = false }
local JUMP_CLEARANCE = 0.5 -- Metres above the higher end.
local JUMP_SPURT = 4 -- How many times its mean speed it may reach, once a ledge has held it back.
local DROP_SECONDS = 2 -- For the fall, and for somebody below to move on.
local DOOR_SECONDS = 5 -- The longest that it waits for a door to open.

---@param character kipup.Character
---@return boolean
local function has_fallen(character) return character.mode ~= "standing" end

function links.teleport(actor, crossing) actor.character.position = crossing.to end

function links.jump(actor, crossing)
  local character, to, world = actor.character, crossing.to, actor.world
  local from, gravity = character.position, -world.gravity.y
  if gravity <= 0 then return false end
  local top = math.max(from.y, to.y) + JUMP_CLEARANCE
  local rise, fall = math.sqrt(2 * (top - from.y) / gravity), math.sqrt(2 * (top - to.y) / gravity)
  local top_speed = math.max(JUMP_SPURT * (to - from):level():length() / (rise + fall), crossing.speed)
  ability.finish_on_reload(actor)
  character:jump(gravity * rise)
  -- One that comes down on the ledge that it left walks off it.
  for tick = 0, world:ticks_in(2 * (rise + fall) + 1) do
    local left = math.max(rise + fall - tick * world.tick_seconds, world.tick_seconds)
    character:steer(to, math.min(select(2, character:bearing(to)) / left, top_speed), STRAIGHT)
    actor:wait()
    if has_fallen(character) then return false end
    if character.grounded and character.position:distance(to) < character.radius then return true end
  end
  return false
end

---@param actor kipup.Actor
---@param to kipup.vec3
---@param speed number
---@return boolean
local function glide(actor, to, speed)
  for _ = 0, actor.world:ticks_in(actor.character.position:distance(to) / speed + 1) do
    if has_fallen(actor.character) then return false end
    if actor.character:steer(to, speed, STRAIGHT) < 0.03 then return true end
    actor:wait()
  end
  return false
end

-- The climb is at the lower end, clear of the ledge.
function links.ladder(actor, crossing)
  local character, from, to = actor.character, crossing.from, crossing.to
  local was_flying = character.flying
  local _ <close> = ability.defer(function() character.flying = was_flying end)
  local lower, higher = from.y < to.y and from or to, math.max(from.y, to.y)
  ability.finish_on_reload(actor)
  character.flying = true
  return glide(actor, vec3(lower.x, higher + 0.05, lower.z), crossing.speed) and glide(actor, to, crossing.speed)
end

-- It walks straight off the ledge, and goes on only once it has landed.
function links.drop(actor, crossing)
  local character, to = actor.character, crossing.to
  ability.finish_on_reload(actor)
  for _ = 0, actor.world:ticks_in(character.position:distance(to) / crossing.speed + DROP_SECONDS) do
    if has_fallen(character) then return false end
    local left = character:steer(to, crossing.speed, STRAIGHT)
    if character.grounded and left < character.radius / 2 then return true end
    actor:wait()
  end
  return false
end

-- The game hears "open_door", and moves the door's body out of the way.
function links.door(actor, crossing)
  local door = crossing.space:obstacle(crossing.id)
  if door and not door.open then
    door.open = true
    actor.world:send("open_door", door, actor)
  end
  -- A door that somebody else has opened may still be on its way too.
  for _ = 1, actor.world:ticks_in(DOOR_SECONDS) do
    if has_fallen(actor.character) or actor.character:can_move(crossing.to) then return end
    actor:wait()
  end
end

function links.portal() end

return links
