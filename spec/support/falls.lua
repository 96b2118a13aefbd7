-- Knocking characters down, and measuring what their bones do.
local cast = require "spec.support.cast"
local kipup = require "kipup"

local falls = {}

function falls.positions(character)
  local positions = {}
  for index, bone in ipairs(character.ragdoll:bones()) do
    positions[index] = bone.position
  end
  return positions
end

function falls.farthest_move(before, after)
  local farthest = 0
  for index, position in ipairs(before) do
    farthest = math.max(farthest, position:distance(after[index]))
  end
  return farthest
end

-- A function to call after each tick, which gives the speed of the fastest bone so far.
function falls.speedometer(character)
  local before, fastest = falls.positions(character), 0
  return function()
    local now = falls.positions(character)
    fastest, before = math.max(fastest, falls.farthest_move(before, now) * character.world.hz), now
    return fastest
  end
end

function falls.widest_gap(character)
  local widest = 0
  for _, joint in ipairs(character.ragdoll:joints()) do
    local first, second = joint:anchors()
    widest = math.max(widest, first:distance(second))
  end
  return widest
end

function falls.settle(character, seconds)
  local asleep = character.world:run_until(function() return character.ragdoll.asleep end, seconds or 6)
  assert(asleep, "the ragdoll does not come to rest")
end

-- A blow to the chest along a level direction.
function falls.strike(character, direction, impulse)
  local chest = character.position + kipup.up * 0.72 * character.height
  character:go_limp { impulse = kipup.vec3(direction):normalized() * (impulse or 180), at = chest }
end

-- A blow from any side, at any height.
function falls.strike_at_random(character, between)
  local direction = kipup.quat.axis_angle(kipup.up, between(-math.pi, math.pi)).forward
  local offset = kipup.vec3(between(-0.1, 0.1), between(0.15, 0.95), between(-0.1, 0.1))
  character:go_limp {
    impulse = (direction + kipup.up * between(-0.2, 0.5)) * between(0, 4) * character.mass,
    at = character.position + offset * character.height,
  }
end

-- Runs `get_up`, and gives what it returned.
function falls.get_up(actor, options, each_tick)
  return select(2, cast.perform(actor, function() return actor:get_up(options) end, each_tick))
end

return falls
