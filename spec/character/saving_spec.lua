local kipup = require "kipup"
local scenery = require "spec.support.scenery"

describe("saved characters", function()
  it("go on to the bit as they would have: in a jump, crouched, on a lift, at rest and on a head", function()
    local stage = scenery.stage { hz = 64 }
    stage:stairs(4, 0.2, 0.3)
    stage:block({ 4, 0, 1 }, { 8, 0.25, 5 }, { motion = "kinematic", velocity = kipup.up, angular_velocity = kipup.up })
    local jumper, sneak = stage:character { 0, 0, 0 }, stage:character({ 2, 0, 0 }, { radius = 0.2 })
    for _, position in ipairs { { 5, 0.25, 3 }, { -4, 1.85, 3 }, { -4, 0, 3 } } do stage:character(position) end
    sneak:crouch()
    jumper:jump(5)
    local function play(world)
      for _ = 1, 25 do
        world:step()
        for index = 1, 2 do world:characters()[index]:move(0, 0, -3) end
      end
      return world
    end
    local path = os.tmpname()
    finally(function() os.remove(path) end)
    assert(play(stage.world):save(path))
    local restored = assert(kipup.restore(path))
    local originals, copies = play(play(stage.world)):characters(), play(play(restored)):characters()
    assert.equal(5, #copies)
    for index, original in ipairs(originals) do
      local expected, actual = original:get_state(), copies[index]:get_state()
      expected.ground, actual.ground = expected.ground.position, actual.ground.position
      assert.same(expected, actual)
    end
    assert.is_true(sneak.position.y > 0.7 and restored:characters()[2].crouching)
  end)
end)
