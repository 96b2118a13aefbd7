local kipup = require "kipup"
local scenery = require "spec.support.scenery"

describe("a character", function()
  it("starts as its options say", function()
    local world = kipup.world()
    local character = world:add_character { position = { 1, 2, 3 }, facing = { 2, 5, 0 }, profile = { height = 0.9 } }
    assert.equal(kipup.vec3(1, 2, 3), character.position)
    assert.equal(kipup.right, character.forward)
    assert.near(0, character.right:distance { 0, 0, 1 }, 1e-6)
    assert.near(70 / 8, character.mass, 1e-4)
    assert.same({ "standing", false, world }, { character.mode, character.grounded, character.world })
    assert.same({ character }, world:characters())
  end)

  it("is found by queries where it now is", function()
    local world = kipup.world()
    local character = world:add_character()
    character.position = { 5, 0, 0 }
    local hit = world:raycast({ 0, 1, 0 }, kipup.right, 10)
    assert.equal(character, hit.character)
    assert.near(4.65, hit.distance, 1e-5)
  end)

  it("replays its input from a state that was read", function()
    local stage = scenery.stage()
    stage:stairs(5, 0.2, 0.3)
    local character, inputs = stage:character { 0, 0, 0 }, {}
    local start = character:get_state()
    for tick = 1, 90 do
      character:move(1, 0, -3)
      character:jump(tick == 30 and 4 or 0)
      inputs[tick] = character:get_input()
      stage.world:step()
    end
    local finish = character:get_state()
    character:set_state(start)
    for _, input in ipairs(inputs) do character:advance(input) end
    assert.same(finish, character:get_state())
    assert.is_true(finish.position.y > 1)
  end)

  it("refuses bad arguments by name", function()
    local world = kipup.world()
    local character = world:add_character()
    local mistakes = {
      ["velocity must be at most 1000 m/s"] = function() character:move { 2000, 0, 0 } end,
      ["z must be a finite number, got nan"] = function() character:move(0, 0, 0 / 0) end,
      ["speed must be"] = function() character:jump(-1) end,
      ["height must be"] = function() character:crouch(0) end,
      ["level part of direction"] = function() character.forward = kipup.up end,
      ["radius must be"] = function() world:add_character { profile = { radius = 0 } } end,
      ['did you mean "facing"'] = function() world:add_character { facng = kipup.right } end,
      ["forward must be of unit length"] = function() character:set_state { forward = { 3, 0, 0 } } end,
      ["the distance must be"] = function() character:can_move { 1e5, 0, 0 } end,
    }
    for message, mistake in pairs(mistakes) do
      assert.matches(message, select(2, pcall(mistake)), 1, true)
    end
  end)

  it("is an error to use once it or its world is gone", function()
    local world = kipup.world()
    local dead = world:add_character()
    dead:destroy()
    local other = world:add_character()
    assert.is_false(dead.alive)
    assert.error_matches(function() return dead.position end, "destroyed")
    assert.error_matches(function() other:bearing(dead) end, "destroyed")
    world:close()
    assert.is_false(other.alive)
    assert.error_matches(function() other:move(kipup.zero) end, "closed")
  end)

  it("stays in range, however long it falls and however odd its profile", function()
    local world = kipup.world { hz = 1, gravity = { 0, -1e6, 0 } }
    world:add_body { shape = kipup.box { size = { 10, 1, 10 } }, position = { 0, -0.5, 0 } }
    local tiny = world:add_character { profile = { radius = 0.01, height = 0, step = 1000, slope = math.pi / 2 } }
    local huge = world:add_character { profile = { radius = 1000, height = 1000, margin = 10, slope = 0 } }
    for _ = 1, 1200 do
      tiny:move(999, 0, 0)
      huge:move(0, 0, 999)
      world:step()
    end
    assert.equal(kipup.vec3(1e6, -1e6, 0), tiny.position)
    assert.equal(1e6, huge.position.z)
  end)
end)

describe("a trial move", function()
  it("arrives over stairs, and changes nothing", function()
    scenery.vary(4, function(stage)
      stage:stairs(6, 0.3, 0.3)
      local character = stage:character { 0, 0, 0 }
      local hash = stage.world:hash()
      assert.is_true(character:can_move(stage:to_world { 3, 1.8, -9 }))
      assert.is_true(stage.world:can_move(stage:to_world { 3, 1.9, -9 }, stage:to_world { 0, -0.1, 3 }))
      assert.equal(hash, stage.world:hash())
    end)
  end)

  it("names what blocks it, and tells how far it gets", function()
    scenery.vary(4, function(stage)
      local wall = stage:block({ -5, 0, -3 }, { 5, 0.5, -2 }, { name = "the counter" })
      local from, to = stage:to_world { 0, 0, 0 }, stage:to_world { 0, 0, -6 }
      local arrives, code, detail, reached, obstacle = stage.world:can_move(from, to)
      assert.same({ nil, "blocked", wall }, { arrives, code, obstacle })
      assert.matches("^the counter is in the way", detail)
      assert.near(0, reached:distance(stage:to_world { 0, 0.005, -2 + 0.355 }), 1e-3)
      assert.is_true(stage.world:can_move(from, to, { profile = { step = 0.5 } }))
      assert.equal("blocked", select(2, stage.world:can_move(from, stage:to_world { 6, 0, -4 })))
    end)
  end)

  it("tells a drop from another floor, and flies over both", function()
    local stage = scenery.stage()
    stage:block({ -2, 2.8, -2 }, { 2, 3, 2 })
    local world, top = stage.world, { 0, 3, 0 }
    assert.equal("no_ground", select(2, world:can_move(top, { 5, 0, 0 })))
    assert.equal("other_floor", select(2, world:can_move({ 5, 0, 0 }, top)))
    assert.is_true(world:can_move(top, { 9, 5, 0 }, { flying = true }))
  end)

  it("minds other characters only on request", function()
    local stage = scenery.stage()
    local character, other = stage:character { 0, 0, 0 }, stage:character { 0, 0, -2 }
    assert.is_true(character:can_move { 0, 0, -5 })
    assert.equal(other.body, select(5, character:can_move({ 0, 0, -5 }, { characters = true })))
  end)
end)
