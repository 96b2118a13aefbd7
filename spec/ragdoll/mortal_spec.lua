local data = require "spec.support.data"
local kipup = require "kipup"
local scenery = require "spec.support.scenery"

local function mortal(position)
  local world = scenery.stage().world
  return world:spawn(kipup.Mortal, { position = position or { 0, 0, 0 } }), world
end

local function await_mode(actor, mode, seconds)
  return actor.world:run_until(function() return actor.character.mode == mode end, seconds or 8)
end

describe("the stock knock-down rules", function()
  it("leave a drop of 1 m standing, and fell a drop of 8 m", function()
    assert.is_falsy(await_mode(mortal { 0, 1, 0 }, "ragdoll", 2))
    local actor = mortal { 0, 8, 0 }
    assert.is_truthy(await_mode(actor, "ragdoll", 2))
    assert.is_truthy(await_mode(actor, "standing"))
  end)

  it("throw it away from a blast, and only make it flinch at the edge of one", function()
    local near, world = mortal()
    local far = world:spawn(kipup.Mortal, { position = { -5.9, 0, 0 } })
    world:explode { position = { -1, 0.5, 0 } }
    world:run(1)
    assert.same({ "ragdoll", "standing" }, { near.character.mode, far.character.mode })
    assert.is_true(near.position.x > 2)
  end)

  it("ignore blows while it gets up and for 0.5 s after", function()
    local actor, world = mortal()
    local function mode_after_blow()
      actor:send("knock_down", { impulse = { 180, 0, 0 } })
      world:step()
      return actor.character.mode
    end
    assert.equal("ragdoll", mode_after_blow())
    await_mode(actor, "getting_up")
    repeat
      local mode = mode_after_blow()
      assert.not_equal("ragdoll", mode)
    until mode == "standing"
    world:run(0.4)
    assert.equal("standing", mode_after_blow())
    world:run(0.2)
    assert.equal("ragdoll", mode_after_blow())
  end)

  it("let the victim get up though the attacker is gone", function()
    local victim, world = mortal()
    local attacker = world:spawn(kipup.Mortal, { position = { 1, 0, 0 } })
    attacker:task(function() victim:send("knock_down", { impulse = { -180, 0, 0 } }) end)
    world:step(2)
    attacker:despawn()
    assert.equal("down", victim.state)
    assert.is_truthy(await_mode(victim, "standing"))
  end)

  it("take their figures from the tuning", function()
    local Brittle = kipup.Mortal:extend("Brittle", { tuning = { hard_landing = 3, corpse_time = 1 } })
    local world = scenery.stage().world
    local actor = world:spawn(Brittle, { position = { 0, 1, 0 } })
    assert.is_truthy(await_mode(actor, "ragdoll", 1))
    actor:send("die")
    world:run(0.9)
    assert.is_true(actor.alive)
    world:run(0.2)
    assert.is_false(actor.alive)
  end)

  it("remove each corpse after 10 s, with all that it owns #slow", function()
    local world = scenery.stage().world
    local function massacre()
      for index = 0, 49 do
        world:spawn(kipup.Mortal, { position = { index % 10 * 4 - 20, 0, index // 10 * 4 } }):send("die")
      end
      world:run(9.9)
      assert.equal(50, #world:characters())
      world:run(0.2)
      collectgarbage()
      return collectgarbage("count")
    end
    massacre()
    local kilobytes = massacre()
    for _ = 3, data.full and 199 or 3 do
      massacre()
    end
    assert.near(kilobytes, massacre(), 64)
    assert.same({ 0, 1, 0 }, { #world:characters(), #world:overlap_sphere({ 0, 0, 0 }, 100), #world:joints() })
  end)
end)
