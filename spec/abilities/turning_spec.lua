local kipup = require "kipup"
local cast = require "spec.support.cast"
local scenery = require "spec.support.scenery"

local RATE = math.rad(180)

local function yaw_of(stage, actor) return math.deg(stage.turn.forward:signed_angle(actor.character.forward)) end

-- The turn of every tick, in degrees to the left, and what turn_to returned.
local function record_turn(actor, target, options, each_tick)
  local steps, facing = {}, actor.character.forward
  local _, faced, code = cast.perform(actor, function() return actor:turn_to(target, options) end, function(tick)
    local now = actor.character.forward
    if now ~= facing then steps[#steps + 1] = math.deg(facing:signed_angle(now)) end
    facing = now
    if each_tick then each_tick(tick) end
  end)
  return steps, faced, code
end

local function steps_to(degrees, options, hz)
  local actor = cast.person(scenery.stage { hz = hz }, { 0, 0, 0 })
  return (record_turn(actor, cast.around(degrees, 5), options))
end

local function sum(steps, count)
  local total = 0
  for index = 1, count or #steps do total = total + steps[index] end
  return total
end

describe("turning", function()
  it("takes no account of height", function()
    local stage = scenery.stage()
    local actor = cast.person(stage, { 0, 0, 0 })
    local _, faced = record_turn(actor, cast.around(-45, 1, 1), { rate = RATE })
    assert.is_true(faced)
    assert.near(-45, yaw_of(stage, actor), 1e-4)
  end)

  it("is a mirror image on the two sides, and never passes its rate", function()
    for _, degrees in ipairs { 30, 150, 31.7 } do
      local left, right = steps_to(degrees, { rate = RATE }), steps_to(-degrees, { rate = RATE })
      assert.equal(math.ceil(degrees / 3), #left)
      assert.equal(#left, #right)
      for index, step in ipairs(left) do
        assert.near(step, -right[index], 1e-4)
        assert.is_true(step > 0 and step <= 3 + 1e-4)
      end
    end
  end)

  it("goes the short way, and by the left to a target dead behind", function()
    assert.near(160, sum(steps_to(-200, { rate = RATE })), 1e-3)
    scenery.vary(12, function(stage)
      local actor = cast.person(stage, { 0, 0, 0 })
      local behind = actor.position - actor.character.forward * 50
      assert.near(180, sum((record_turn(actor, behind, { rate = 3 * RATE }))), 1e-2)
    end)
  end)

  it("eases through the same angles at any tick rate, and ends exactly and gently", function()
    for _, hz in ipairs { 30, 60, 144 } do
      local steps = steps_to(120, { time = 0.5 }, hz)
      assert.equal(hz // 2, #steps)
      assert.near(120 * 7 / 27, sum(steps, hz // 6), 1e-2) -- Smoothstep at a third.
      assert.near(120 * 20 / 27, sum(steps, hz // 3), 1e-2)
      assert.near(120, sum(steps), 1e-3)
      assert.is_true(steps[#steps] < steps[#steps - 1] and steps[#steps] < 2)
    end
  end)

  it("never overshoots, even on a curve that does", function()
    local steps = steps_to(90, { time = 0.5, ease = "back" })
    for count = 1, #steps do assert.is_true(sum(steps, count) <= 90 + 1e-3) end
  end)

  it("follows a shaken target while it is itself moved, the short way and with no overshoot", function()
    for _, options in ipairs { { rate = RATE }, { time = 0.4 } } do
      local stage = scenery.stage()
      local world, actor = stage.world, cast.person(stage, { 0, 0, 0 })
      local target = world:add_body { shape = kipup.sphere { radius = 0.1 }, trigger = true }
      actor:keep_facing(target, options)
      for _ = 1, 120 do
        target.position = cast.around(360 * world:random(), 5)
        actor.position = cast.around(360 * world:random(), 2)
        local facing, needed = actor.character.forward, actor.character:bearing(target.position)
        world:step()
        local share = facing:signed_angle(actor.character.forward) / needed
        assert.is_true(share >= 0 and share <= 1 + 1e-4)
      end
      world:run(1.1)
      assert.near(0, actor.character:bearing(target.position), 1e-5)
    end
  end)

  it("lets the newest turn take over, with no double step", function()
    local stage = scenery.stage()
    local actor, codes = cast.person(stage, { 0, 0, 0 }), {}
    for tick = 1, 10 do
      actor:task(function() codes[tick] = select(2, actor:turn_to(cast.around(90, 5), { rate = RATE })) or "faced" end)
      stage.world:step()
      assert.near(3 * tick, yaw_of(stage, actor), 1e-3)
    end
    stage.world:run(1)
    assert.same({ "replaced", "replaced", "faced" }, { codes[1], codes[9], codes[10] })
  end)

  it("does nothing for a target that it faces, or one at its own place", function()
    local actor = cast.person(scenery.stage(), { 0, 0, 0 })
    record_turn(actor, cast.around(77, 5))
    local facing = actor.character.forward
    for _, target in ipairs { cast.around(77, 5), actor, actor.position + kipup.up } do
      assert.same({ 0, true }, { cast.perform(actor, function() return actor:turn_to(target) end) })
      assert.equal(facing, actor.character.forward)
    end
  end)

  it("says why it gave up", function()
    local stage = scenery.stage()
    local actor, other = cast.person(stage, { 0, 0, 0 }), cast.person(stage, { 0, 0, 5 })
    assert.equal("timeout", select(3, record_turn(actor, other, { rate = 0.1, timeout = 0.1 })))
    assert.equal("gone", select(3, record_turn(actor, other, { rate = 0.1 }, function(tick)
      if tick == 3 then other:despawn() end
    end)))
  end)

  it("names a wrong argument", function()
    local actor = cast.person(scenery.stage(), { 0, 0, 0 })
    local stranger = cast.person(scenery.stage(), { 0, 0, 0 })
    assert.error_matches(function() actor:turn_to "north" end, "Actor:turn_to: target must be")
    assert.error_matches(function() actor:turn_to(stranger) end, "another world")
    assert.error_matches(function() actor:turn_to(kipup.up, { rate = 0 / 0 }) end, "rate must be")
    assert.error_matches(function() actor:turn_to(kipup.up, { rte = 1 }) end, 'did you mean "rate"')
  end)
end)
