-- Plays the heist for its spec. It looks at the world, and touches nothing but the input.
local kipup = require "kipup"

local HANDY = kipup.profile { abilities = { "open_doors" } }
local STRIKING_RANGE, HUNTING_RANGE, BRUTE_RANGE = 1.3, 4, 3.2

---@class heist.Pilot
---@field world kipup.World
---@field thief kipup.Actor
---@field fights boolean Whether it attacks the guards that it meets.
local Pilot = {}
Pilot.__index = Pilot

---@param world kipup.World
---@return heist.Pilot
function Pilot.new(world)
  return setmetatable({ world = world, thief = world:actor { tag = "player" }, fights = true }, Pilot)
end

---The nearest of a kind that is on its feet, with nothing in between.
---@param behaviour string
---@param within number
---@return kipup.Actor?
function Pilot:threat(behaviour, within)
  for _, other in ipairs(self.world:actors { near = self.thief, within = within }) do
    local is_up = other.behaviour == behaviour and other.character.mode == "standing"
    if is_up and self.thief.character:can_move(other.position) then return other end
  end
end

---The level direction of the path to a place. It opens a door that the path leads through.
---@param place kipup.vec3
---@return kipup.vec3
function Pilot:way_to(place)
  local here = self.thief.position
  local path = assert(self.world.space:find_path(here, place, { profile = HANDY, snap = 1, partial = true }))
  for index, point in ipairs(path.points) do
    local way = (point - here):level()
    if way:length() > 0.15 then return way:normalized() end
    if index < #path and path:link(index) == "door" then self.world.input:tap "use" end
  end
  return kipup.zero
end

---@param place kipup.vec3
---@return kipup.vec3
function Pilot:choose_move(place)
  local thief = self.thief
  local guard, brute = self.fights and self:threat("Guard", HUNTING_RANGE), self:threat("Brute", BRUTE_RANGE)
  if guard and not brute then
    local angle, distance = thief.character:bearing(guard.character)
    if distance < STRIKING_RANGE and math.abs(angle) < 0.7 then self.world.input:tap "attack" end
    return (guard.position - thief.position):level():normalized()
  end
  local way = self:way_to(place)
  local to_brute = brute and (brute.position - thief.position):level()
  if not to_brute or way:angle(to_brute) > 0.6 then return way end
  return (way + way:project_on_plane(to_brute):normalized()):normalized()
end

---Runs towards a place until `is_done` says so, which by default is on getting there.
---@param place kipup.vec3
---@param is_done? fun(): any
function Pilot:go(place, is_done)
  local world, deadline = self.world, self.world.time + 60
  is_done = is_done or function() return self.thief.position:distance(place) < 1 end
  while not is_done() and not world.memory.outcome do
    assert(world.time < deadline, ("the thief is at %s, and does not get to %s"):format(self.thief.position, place))
    world.input:set_all { run = true, move = self.thief.state == "sneak" and self:choose_move(place) }
    world:step(2)
  end
  world.input:set_all {}
end

---Goes to a fixture, and uses it until it leaves its state.
---@param fixture kipup.Actor
function Pilot:use(fixture)
  local state = fixture.state
  self:go(fixture.position, function()
    if self.thief.position:distance(fixture.position) < 1.2 then self.world.input:tap "use" end
    return not fixture.alive or fixture.state ~= state
  end)
end

---Plays the whole game.
function Pilot:steal()
  local world = self.world
  local vault, jewel = assert(world:actor { behaviour = "Vault" }), assert(world:actor { behaviour = "Jewel" })
  local keg = assert(world:actor { behaviour = "Keg", near = vault })
  if keg.state == "ready" then self:use(keg) end
  self:go(keg.position + kipup.right * (keg.tuning.radius + 2), function() return not vault.alive end)
  self:use(jewel)
  self:go(self.thief.memory.hideout, function() return false end)
end

return Pilot
