-- Plans one walk, again and again. A plan goes round the bodies that the walker has run into,
-- which the space knows nothing of.
local core = require "kipup.core"

local vec3 = core.api.vec3

local routes = {}

local MOST_BLOCKERS = 12
local WIDEST_BLOCKER = 8 -- Metres. The box round a wider body would hide the ways past it.

---@class kipup.Blocker
---@field body kipup.Body
---@field place kipup.vec3 Where the body was.
---@field obstacle kipup.ObstacleOptions

---@class kipup.Route
---@field actor kipup.Actor
---@field space? kipup.Space
---@field budget? integer
---@field request kipup.PathOptions
---@field blockers kipup.Blocker[]
---@field path? kipup.Path Nil without a space: the route is then one straight line.
---@field goal kipup.vec3 What it was planned to.
---@field leg integer The point that the walker heads for.
---@field count integer Of its points.
---@field beyond number The length of the legs after the present one.
local Route = {}
Route.__index = Route

---@param actor kipup.Actor
---@param options kipup.WalkOptions
---@return kipup.Route
function routes.new(actor, options)
  local profile = actor.character.profile
  return setmetatable({
    actor = actor,
    space = options.space or actor.space or actor.world.space,
    budget = options.budget,
    request = { profile = profile, partial = options.partial, snap = options.within },
    blockers = {},
  }, Route)
end

---Paths through voxels are for a body's centre, and all others for its feet.
---@param feet kipup.vec3
---@param afloat boolean Whether the place is in the air, which only a joined space needs to be told.
---@return kipup.vec3
function Route:to_space(feet, afloat)
  local kind = self.space.kind
  if kind ~= "voxels" and not (kind == "joined" and afloat) then return feet end
  return feet + vec3(0, self.actor.character.height / 2, 0)
end

---Where the walker's feet should be at a point of the route.
---@param index integer
---@return kipup.vec3
function Route:point(index)
  if not self.path then return self.goal end
  local x, y, z = self.path:point(index)
  return vec3(x, self.path:is_afloat(index) and y - self.actor.character.height / 2 or y, z)
end

---The link that starts at a point, if one does.
---@param index integer
---@return kipup.LinkKind?, integer?
function Route:link(index)
  if self.path and index < self.count then return self.path:link(index) end
end

---@param leg integer
---@return number
function Route:leg_length(leg)
  local x0, y0, z0 = self.path:point(leg - 1)
  local x1, y1, z1 = self.path:point(leg)
  return math.sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0) + (z1 - z0) * (z1 - z0))
end

---@return boolean
function Route:is_partial() return self.path ~= nil and self.path.partial end

function Route:next_leg()
  self.leg = self.leg + 1
  self.beyond = self.leg < self.count and math.max(0, self.beyond - self:leg_length(self.leg)) or 0
end

---The blockers are in the space for this one search only, so no walker leaves anything behind.
---@param from kipup.vec3
---@param to kipup.vec3
---@param index integer The first blocker that is not in the space yet.
---@return kipup.Path?, string?, string?
function Route:search_round(from, to, index)
  local blocker = self.blockers[index]
  if not blocker then return self.space:find_path(from, to, self.request) end
  local _ <close> = self.space:add_obstacle(blocker.obstacle)
  return self:search_round(from, to, index + 1)
end

---@param from kipup.vec3
---@param to kipup.vec3
---@return kipup.Path?, string?, string?
function Route:search_over_ticks(from, to)
  local search <close>, code, detail = self.space:search(from, to, self.request)
  local path = false ---@type any
  while search and path == false do
    path, code, detail = search:advance(self.budget)
    if path == false then self.actor:wait() end
  end
  return path or nil, code, detail
end

function Route:forget_moved_blockers()
  for index = #self.blockers, 1, -1 do
    local body, place = self.blockers[index].body, self.blockers[index].place
    if not body.alive or body.position:distance(place) > 0.1 then table.remove(self.blockers, index) end
  end
end

---@param goal kipup.vec3
---@param afloat boolean
---@return kipup.Path?, string?, string?
function Route:search(goal, afloat)
  local character = self.actor.character
  local from, to = self:to_space(character.position, character.flying), self:to_space(goal, afloat)
  if self.budget and not self.blockers[1] then return self:search_over_ticks(from, to) end
  return self:search_round(from, to, 1)
end

---@param goal kipup.vec3
---@return true?, string?, string?
function Route:plan(goal)
  self.goal, self.leg, self.count, self.beyond = goal, 1, 1, 0
  if not self.space then return true end
  self:forget_moved_blockers()
  local path, code, detail = self:search(goal, false)
  -- Only a search tells which part of a joined space the goal is in.
  if path and self.space.kind == "joined" and path:is_afloat(#path) then path = self:search(goal, true) or path end
  if not path and code == "unreachable" and self.blockers[1] then
    return nil, "blocked", ("%s is in the way, with no way round it"):format(self.blockers[#self.blockers].body)
  end
  if not path then return nil, code, detail end
  self.path, self.count = path, #path
  for leg = 2, self.count do self.beyond = self.beyond + self:leg_length(leg) end
  return true
end

---The box round a small body. For a large one, a post at the spot that stopped the walker.
---@param body kipup.Body
---@param character kipup.Character
---@param reached kipup.vec3
---@param heading kipup.vec3
---@return kipup.ObstacleOptions
local function obstacle_for(body, character, reached, heading)
  local lower, upper = body:bounds()
  local size, here = upper - lower, character.position
  local surrounds = here.x > lower.x and here.x < upper.x and here.z > lower.z and here.z < upper.z
  if math.max(size.x, size.z) <= WIDEST_BLOCKER and not surrounds then
    return { position = (lower + upper) / 2, size = size + vec3(0.02, 0.02, 0.02) }
  end
  local radius, height = character.radius, character.height
  local centre = reached + heading:level():normalized() * (2 * radius) + vec3(0, height / 2, 0)
  return { position = centre, radius = radius, height = height }
end

---Has the next plans go round a body. False if they have had to go round too much already.
---@param body kipup.Body
---@param reached kipup.vec3 Where it would stop the walker.
---@param heading kipup.vec3
---@return boolean
function Route:go_round(body, reached, heading)
  if not self.space or #self.blockers >= MOST_BLOCKERS then return false end
  local obstacle = obstacle_for(body, self.actor.character, reached, heading)
  table.insert(self.blockers, { body = body, place = body.position, obstacle = obstacle })
  return true
end

return routes
