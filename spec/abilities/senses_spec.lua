local kipup = require "kipup"
local cast = require "spec.support.cast"
local scenery = require "spec.support.scenery"

local EYES = { range = 12, half_angle = math.rad(45), tag = "player" }

local function player(stage, position) return cast.person(stage, position, { tag = "player" }) end

describe("sight", function()
  it("sees at 44 degrees, and gives the reason for 46 degrees, a wall and the range", function()
    scenery.vary(6, function(stage)
      local guard = cast.person(stage, { 0, 0, 0 })
      local wall = stage:block({ -1, 0, -3.05 }, { 1, 3, -3 }, { name = "the vault door" })
      local seen, wide = player(stage, cast.around(44, 9)), player(stage, cast.around(-46, 3))
      local hidden, far = player(stage, cast.around(0, 5)), player(stage, cast.around(-30, 12.1))
      assert.equal(seen, (guard:sees(EYES)))
      assert.is_true(guard:can_see(seen, EYES))
      local too_wide = "it is 46 degrees from straight ahead, and the limit is 45"
      assert.same({ nil, "out_of_view", too_wide }, { guard:can_see(wide, EYES) })
      assert.same({ nil, "too_far", "it is 12.1 m away, and the range is 12 m" }, { guard:can_see(far, EYES) })
      assert.same({ nil, "blocked", "the vault door is in the way", wall }, { guard:can_see(hidden, EYES) })
      seen:despawn()
      assert.is_nil(guard:sees(EYES))
      assert.equal("gone", select(2, guard:can_see(seen, EYES)))
    end)
  end)

  it("is blocked by a one-sided triangle from either side, and not by other characters", function()
    local stage = scenery.stage()
    local guard, other = player(stage, { 0, 0, 0 }), cast.person(stage, { 0, 0, -6 }, { yaw = math.pi })
    cast.person(stage, { 0, 0, -2 })
    assert.is_true(guard:can_see(other) and other:can_see(guard))
    local vertices = { { -9, -1, -3 }, { 9, -1, -3 }, { 0, 9, -3 } }
    stage.world:add_body { shape = kipup.mesh { vertices = vertices, triangles = { { 1, 2, 3 } } }, layer = "glass" }
    assert.is_nil(guard:can_see(other) or other:can_see(guard))
    assert.is_true(guard:can_see(other, { walls = "default" }))
  end)

  it("sees a head over a low wall, but not one who crouches behind it", function()
    local stage = scenery.stage()
    local guard, sneak = cast.person(stage, { 0, 0, 0 }), player(stage, { 0, 0, -6 })
    stage:block({ -3, 0, -5.5 }, { 3, 1.3, -5.3 })
    assert.equal(sneak, (guard:sees(EYES)))
    sneak.character:crouch()
    assert.is_nil(guard:sees(EYES))
  end)

  it("sees one who lies limp, unless a low wall hides the body", function()
    local stage = scenery.stage()
    local guard, fallen = cast.person(stage, { 0, 0, 0 }), player(stage, { 0, 0, -6 })
    fallen.character:go_limp()
    stage.world:run(2)
    assert.equal(fallen, (guard:sees(EYES)))
    stage:block({ -3, 0, -4.2 }, { 3, 1.2, -4 })
    assert.equal("blocked", select(2, guard:can_see(fallen, EYES)))
  end)

  it("takes height into account as a cone, and not as a flat sector", function()
    local stage = scenery.stage()
    local guard, above = cast.person(stage, { 0, 0, 0 }), player(stage, { 0, 8, -3 })
    assert.equal("out_of_view", select(2, guard:can_see(above, EYES)))
    assert.is_true(guard:can_see(above, { range = 4, half_angle = 0.1, flat = true }))
  end)

  it("picks the nearest that it accepts, in a crowd as among a few", function()
    for _, count in ipairs { 12, 200 } do
      local stage = scenery.stage { seed = count }
      local world, guard = stage.world, cast.person(stage, { 0, 0, 0 })
      local nearest, least = nil, EYES.range
      for _ = 1, count do
        local degrees, distance = 200 * world:random() - 100, 1 + 20 * world:random()
        local actor = player(stage, cast.around(degrees, distance))
        if actor.id % 2 == 0 and math.abs(degrees) < 45 and distance < least then nearest, least = actor, distance end
      end
      local eyes = { range = 12, half_angle = math.rad(45), accept = function(actor) return actor.id % 2 == 0 end }
      local seen, distance = guard:sees(eyes)
      assert.equal(assert(nearest), seen)
      assert.near(least, distance, 1e-4)
    end
  end)

  it("looks once a period when it is told to, each actor on its own beat", function()
    local stage, ticks = scenery.stage(), { {}, {} }
    local guards = { cast.person(stage, { -1, 0, 0 }), cast.person(stage, { 1, 0, 0 }) }
    player(stage, { 0, 0, -5 })
    for tick = 0, 11 do
      for index, guard in ipairs(guards) do
        if guard:sees { tag = "player", every = 0.1 } then table.insert(ticks[index], tick) end
      end
      stage.world:step()
    end
    assert.same({ { 5, 11 }, { 4, 10 } }, ticks)
  end)

  it("makes no garbage while it sees nobody", function()
    local stage = scenery.stage()
    local guard = cast.person(stage, { 0, 0, 0 })
    stage:block({ -1, 0, -3.05 }, { 1, 3, -3 })
    for _, position in ipairs { { 0, 0, -5 }, { 0, 0, 5 }, { 0, 0, -30 } } do player(stage, position) end
    local tuned = require("kipup.values").freeze(EYES, "tuning")
    guard:sees(tuned)
    collectgarbage "stop"
    finally(function() collectgarbage "restart" end)
    local before = collectgarbage "count"
    for _ = 1, 1000 do local _ = guard:sees(EYES) or guard:sees(tuned) end
    assert.is_true(collectgarbage "count" - before < 4) -- One vec3 a call would be 50 KB.
  end)

  it("draws its cone", function()
    local stage = scenery.stage()
    stage.world:set_drawing "sight"
    cast.person(stage, { 0, 0, 0 }):sees(EYES)
    local farthest = 0
    for _, item in ipairs(stage.world:draw_list "sight") do
      for _, point in ipairs(item.points) do farthest = math.max(farthest, point:distance { 0, 1.62, 0 }) end
    end
    assert.near(12, farthest, 1e-3)
  end)
end)

describe("sides", function()
  it("go by cones round the actor", function()
    scenery.vary(4, function(stage)
      local actor = cast.person(stage, { 0, 0, 0 })
      local sides = { [0] = "front", [44] = "front", [46] = "left", [-134] = "right", [-136] = "back", [170] = "back" }
      for degrees, side in pairs(sides) do
        local other = cast.person(stage, cast.around(degrees, 2, 1))
        assert.equal(side, actor:side_of(other))
        assert.equal(side == "back", other:is_behind(actor))
      end
      local ambusher = cast.person(stage, cast.around(160, 3))
      assert.equal("left", actor:side_of(ambusher, { back = math.rad(15) }))
      assert.is_false(ambusher:is_behind(actor, math.rad(15)))
    end)
  end)
end)
