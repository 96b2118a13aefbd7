-- Actors that do what a spec tells them.
local kipup = require "kipup"

local cast = {}

local Extra = kipup.behaviour("Extra", { profile = kipup.profile {}, start = "idle" })
Extra:state("idle", function() end)

local Thing = kipup.behaviour("Thing", { start = "idle" })
Thing:state("idle", function() end)

-- An actor with a character, on a scenery stage. It faces the stage's -Z unless it is told a yaw.
function cast.person(stage, position, options)
  options = options or {}
  local facing = (stage.turn * kipup.quat.axis_angle(kipup.up, options.yaw or 0)).forward
  return stage.world:spawn(Extra, { position = stage:to_world(position), facing = facing, tag = options.tag })
end

-- An actor with no character, which owns a body.
function cast.owner_of(world, body)
  body.actor = world:spawn(Thing, { position = body.position })
  return body.actor
end

-- Runs `act(actor)` as a task to its end, calling `each_tick` after every tick. Returns the number
-- of ticks that it waited, and what it returned.
function cast.perform(actor, act, each_tick)
  local world, results, ended = actor.world, nil, nil
  local start = world.tick
  actor:task(function()
    results = table.pack(act(actor))
    ended = world.tick
  end)
  while not ended do
    assert(world.tick - start < 20 * world.hz, "the act does not end")
    world:step()
    if each_tick then each_tick(world.tick - start) end
  end
  return ended - start, table.unpack(results, 1, results.n)
end

-- The point at a bearing (in degrees, positive to the left) and a distance from a stage's origin.
function cast.around(degrees, distance, height)
  return kipup.quat.axis_angle(kipup.up, math.rad(degrees)).forward * distance + { 0, height or 0, 0 }
end

return cast
