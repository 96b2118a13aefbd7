local kipup = require "kipup"
local data = require "spec.support.data"
local scenery = require "spec.support.scenery"

local ROUNDS = data.full and 300 or 6
local REST, GRAVITY = 0.005, 9.81

local function landings_of(world)
  local landings = {}
  world:on("landed", function(character, speed, ground)
    landings[#landings + 1] = { character = character, speed = speed, ground = ground }
  end)
  return landings
end

describe("a character in the air", function()
  it("lands once, with the speed of its fall", function()
    scenery.vary(ROUNDS, function(stage, between)
      local height, landings = between(0.5, 8), landings_of(stage.world)
      local character = stage:character { 0, height + REST, 0 }
      assert.is_false(character.grounded)
      stage.world:run(1.5)
      assert.equal(1, #landings)
      assert.near(math.sqrt(2 * GRAVITY * height), landings[1].speed, 0.01)
      assert.equal(character, landings[1].character)
      assert.equal(stage.floor, landings[1].ground)
    end)
  end)

  it("does not land when it is put on the ground", function()
    local stage = scenery.stage()
    local landings, character = landings_of(stage.world), stage:character { 0, 0, 0 }
    stage.world:step(5)
    character.position = { 5, 0, 5 }
    stage.world:step(5)
    assert.same({}, landings)
  end)

  it("jumps along the same parabola at any tick rate", function()
    scenery.vary(ROUNDS, function(stage)
      local character = stage:character { 0, REST, 0 }
      character:jump(5)
      local reached = stage:walk(character, { 2, 0, 0 }, 0.5)
      assert.near(0, reached:distance { 1, REST + 2.5 - GRAVITY / 8, 0 }, 1e-3)
      assert.near(5 - GRAVITY / 2, character.velocity.y, 1e-3)
    end)
  end)

  it("loses its rise at a ceiling", function()
    scenery.vary(ROUNDS, function(stage)
      stage:block({ -5, 2, -5 }, { 5, 3, 5 })
      local character = stage:character { 0, 0, 0 }
      character:jump(8)
      stage.world:run(0.3)
      assert.is_true(character.grounded)
    end)
  end)

  it("lands from beside an 88 degree wall, also while it presses against it", function()
    scenery.vary(ROUNDS, function(stage, between)
      stage:ramp({ 0, 0, 0 }, 88, 10)
      local character = stage:character { 0, 5, 0.2 }
      local reached = stage:walk(character, { 0, 0, -between(0, 5) }, 1.2)
      assert.is_true(character.grounded)
      assert.near(REST, reached.y, 1e-3)
    end)
  end)

  it("slides down a slope that is too steep to stand on", function()
    scenery.vary(ROUNDS, function(stage)
      stage:ramp({ 0, 0, 0 }, 60, 10)
      local character = stage:character { 0, 2 * math.sqrt(3) + 0.4, -2 }
      stage.world:run(0.5)
      assert.is_false(character.grounded)
      stage.world:run(1)
      assert.near(REST, stage:where(character).y, 1e-3)
    end)
  end)

  it("falls off a cliff, and never hangs on its edge", function()
    scenery.vary(ROUNDS, function(stage, between)
      stage:block({ -5, 0, -5 }, { 5, 2, 0 })
      local character = stage:character { 0, 2, -0.5 }
      stage:walk(character, { 0, 0, between(0.76, 0.84) }, 1)
      stage.world:run(1.5)
      assert.near(REST, stage:where(character).y, 1e-3)
    end)
  end)

  it("falls from a ledge just higher than its step, and steps down from its step, at any speed", function()
    scenery.vary(2 * ROUNDS, function(stage, between)
      local speed, landings = between(1, 12), landings_of(stage.world)
      stage:block({ -5, 0, -5 }, { -1, 0.35, 0 })
      stage:block({ 1, 0, -5 }, { 5, 0.37, 0 })
      local low, high = stage:character { -3, 0.35, -1 }, stage:character { 3, 0.37, -1 }
      stage:walk(low, { 0, 0, speed }, 2 / speed)
      stage:walk(high, { 0, 0, speed }, 2 / speed)
      stage.world:run(0.4)
      assert.same({ 1, high }, { #landings, landings[1].character })
    end)
  end)

  it("flies in three dimensions when it is told to, and still meets walls", function()
    local stage = scenery.stage()
    stage:block({ 2, 0, -5 }, { 3, 9, 5 })
    local character = stage:character { 0, REST, 0 }
    character.flying = true
    stage:walk(character, { 3, 2, 0 }, 1)
    stage.world:run(0.5)
    assert.near(0, character.position:distance { 2 - 0.355, 2 + REST, 0 }, 1e-3)
    character.flying = false
    stage.world:run(1)
    assert.is_true(character.grounded)
  end)
end)

describe("a character that overlaps something", function()
  it("is pushed out of a wall that it is spawned 20 cm into", function()
    scenery.vary(ROUNDS, function(stage)
      stage:block({ -5, 0, -2 }, { 5, 3, -0.15 })
      local reached = stage:walk(stage:character { 0, 0, 0 }, kipup.zero, 0.01)
      assert.near(0, reached:distance { 0, REST, 0.205 }, 1e-3)
    end)
  end)

  it("comes up through a floor that it is sunk in", function()
    scenery.vary(ROUNDS, function(stage, between)
      local reached = stage:walk(stage:character { 0, -between(0.05, 0.6), 0 }, kipup.zero, 0.1)
      assert.near(0, reached:distance { 0, REST, 0 }, 1e-3)
    end)
  end)

  it("gets out of the middle of a row of blocks", function()
    local stage = scenery.stage()
    for x = -5, 5 do stage:block({ x, 0, -1 }, { x + 1, 4, 1 }) end
    local reached = stage:walk(stage:character { 0.1, 0, 0.2 }, kipup.zero, 0.1)
    assert.near(0, reached:distance { 0.1, REST, 1.355 }, 1e-3)
  end)

  it("is never squeezed through a thin wall", function()
    scenery.vary(ROUNDS, function(stage, between)
      stage:block({ -9, 0, -1.02 }, { 9, 9, -1 })
      stage:block({ -1, 0, 1 }, { 1, 2, 2 }, { motion = "kinematic", velocity = stage.turn.forward * between(2, 6) })
      local character = stage:character { 0, 0, 0 }
      stage:walk(character, kipup.zero, 1.5, function()
        assert(stage:where(character).z > -1 + 0.34, "it went into the wall")
      end)
    end)
  end)

  it("parts from others that were spawned at the same place", function()
    local stage, crowd = scenery.stage(), {}
    for index = 1, 6 do crowd[index] = stage:character { 0, 0, 0 } end
    stage.world:run(0.5)
    for index, character in ipairs(crowd) do
      assert.near(REST, character.position.y, 1e-3)
      for other = 1, index - 1 do
        assert.is_true(character.position:distance(crowd[other].position) > 0.7)
      end
    end
  end)
end)

describe("a crouching character", function()
  it("fits under a low roof, and stands only where there is headroom", function()
    scenery.vary(ROUNDS, function(stage)
      local roof = stage:block({ -5, 1.2, -3 }, { 5, 2, -1 }, { name = "duct" })
      local character = stage:character { 0, 0, 0 }
      assert.is_true(stage:walk(character, { 0, 0, -2 }, 0.5).z > -1)
      assert.is_true(character:crouch())
      assert.near(1.08, character.height, 1e-6)
      stage:walk(character, { 0, 0, -2 }, 0.6)
      local stood, code, detail = character:stand()
      assert.same({ nil, "no_headroom", true }, { stood, code, character.crouching })
      assert.matches("duct", detail)
      local above = stage.world:raycast(character.position + { 0, 3, 0 }, { 0, -1, 0 }, 3, { ignore = { roof } })
      assert.near(3 - 1.08, above.distance, 1e-3)
      stage:walk(character, { 0, 0, -2 }, 1)
      assert.is_true(character:stand())
      assert.is_false(character.crouching)
    end)
  end)
end)
