local kipup = require "kipup"
local data = require "spec.support.data"
local scenery = require "spec.support.scenery"

local ROUNDS = data.full and 120 or 6
local REST = 0.005

local function add_platform(stage, velocity, spin)
  local body = { motion = "kinematic", velocity = velocity, angular_velocity = spin }
  return stage:block({ -3, 0.8, -3 }, { 3, 1, 3 }, body)
end

describe("a character on a platform", function()
  it("is carried and turned as it rises and turns, with no lag", function()
    scenery.vary(ROUNDS, function(stage, between)
      local velocity = { between(-5, 5), between(-8, 8), between(-5, 5) }
      local platform = add_platform(stage, velocity, { 0, between(-2, 2), 0 })
      local character = stage:character { 2, 1 + REST, 0 }
      stage:walk(character, kipup.zero, 1, function()
        local seat = platform.position + platform.rotation * kipup.vec3(2, 0.1 + REST, 0)
        assert(character.grounded and character.position:distance(seat) < 2e-3, "it lost its place")
      end)
      assert.near(0, character.forward:angle(platform.rotation.forward), 1e-3)
    end, { floor = false })
  end)

  it("is carried when a script moves the platform by hand", function()
    local stage = scenery.stage()
    local platform, character = add_platform(stage), stage:character { 0, 1, 0 }
    for _ = 1, 60 do
      platform.position = platform.position + { 0.05, 0.02, 0 }
      stage.world:step()
    end
    assert.near(0, character.position:distance { 3, 2.2 + REST, 0 }, 1e-3)
    assert.near(0, character.velocity:distance { 3, 1.2, 0 }, 1e-2)
  end)

  it("falls when the platform is removed", function()
    local stage = scenery.stage()
    local platform, character = add_platform(stage), stage:character { 0, 1, 0 }
    stage.world:step(5)
    platform:destroy()
    assert.is_nil(character.ground)
    stage.world:run(0.6)
    assert.near(REST, character.position.y, 1e-4)
  end)

  it("keeps the platform's speed in a jump, and so comes down where it left", function()
    scenery.vary(ROUNDS, function(stage)
      local platform, character = add_platform(stage, { 4, 0, 0 }), stage:character { 0, 1, 0 }
      stage.world:step(2)
      character:jump(4)
      stage.world:run(1)
      assert.equal(platform, character.ground)
      assert.near(platform.position.x, character.position.x, 4 / stage.world.hz + 1e-3)
    end)
  end)

  it("does not hold back a crate that rides behind it", function()
    local stage = scenery.stage()
    local platform = add_platform(stage, { 4, 0, 0 })
    local crate = stage:block({ -1.16, 1, -0.4 }, { -0.36, 1.8, 0.4 }, { motion = "dynamic", velocity = { 4, 0, 0 } })
    stage:character { 0, 1, 0 }
    stage.world:run(1)
    assert.near(platform.position.x - 0.76, crate.position.x, 0.01)
  end)

  it("is swept off by a wall, and not carried through it", function()
    local stage = scenery.stage()
    stage:block({ 2, 1.1, -5 }, { 2.05, 4, 5 })
    add_platform(stage, { 3, 0, 0 })
    local character = stage:character { 0, 1, 0 }
    stage.world:run(3)
    assert.is_true(character.position.x < 2 and character.position.y < 0.01)
  end)
end)

describe("a character among props", function()
  local function push(mass)
    local stage = scenery.stage()
    local crate = stage:block({ -0.4, 0, -1.8 }, { 0.4, 0.8, -1 }, { motion = "dynamic", mass = mass })
    stage.world:run(1)
    local character = stage:character { 0, 0, 0 }
    stage:walk(character, { 0, 0, -1.5 }, 2)
    return crate, character
  end

  it("pushes a light crate along at its own speed, without tipping it", function()
    local crate, character = push(15)
    assert.near(-3, character.position.z, 0.35)
    assert.near(character.position.z - 0.755, crate.position.z, 0.05)
    assert.near(1, crate.rotation.up.y, 1e-2)
  end)

  it("is stopped by a crate whose friction is beyond its strength", function()
    local crate, character = push(200) -- 0.6 x 200 kg x g is 1,177 N, against 500.
    assert.near(-1.4, crate.position.z, 0.02)
    assert.near(-0.645, character.position.z, 0.02)
  end)

  it("stands still on a light crate, which goes to sleep under it", function()
    local stage = scenery.stage()
    local crate = stage:block({ -0.4, 0, -0.4 }, { 0.4, 0.5, 0.4 }, { motion = "dynamic", mass = 2 })
    local character = stage:character { 0.1, 0.8, 0 }
    stage.world:run(3)
    assert.near(0, character.position:distance { 0.1, 0.5 + REST, 0 }, 0.02)
    assert.is_true(crate == character.ground and crate.asleep)
  end)

  it("tips a plank by its weight", function()
    local stage = scenery.stage()
    stage:block({ -1, 0, -0.2 }, { 1, 0.25, 0.2 })
    local plank = stage:block({ -0.4, 0.25, -2 }, { 0.4, 0.3, 2 }, { motion = "dynamic", mass = 20 })
    stage:character { 0, 0.35, -1.5 }
    stage.world:run(2)
    assert.is_true(plank.rotation.forward.y < -0.1)
  end)

  it("is not shoved along by a plank that leans on it", function()
    local stage = scenery.stage()
    local character = stage:character { 0, 0, 0 }
    local tilt = kipup.quat.axis_angle(kipup.right, math.rad(15))
    stage:place({ 0.8, 1.4, 0.05 }, { 0, 0.7, -0.58 }, tilt, { motion = "dynamic", mass = 10 })
    stage.world:run(2)
    assert.near(0, character.position:level():length(), 1e-3)
  end)
end)

describe("a character that has long stood still", function()
  local changes = {
    ["loses its floor"] = function(stage) stage.floor:destroy() end,
    ["has its floor switched off"] = function(stage) stage.floor.enabled = false end,
    ["has its floor lowered"] = function(stage) stage.floor.position = { 0, -2, 0 } end,
    ["has its floor put in another layer"] = function(stage) stage.floor.layer = "ragdoll" end,
    ["is put in another layer"] = function(_, character) character.body.layer = "ghost" end,
    ["stops colliding with its floor"] = function(stage)
      stage.world:set_layers_collide("character", "default", false)
    end,
    ["has a wall built into it"] = function(stage) stage:block({ 0.2, 0, -1 }, { 1, 2, 1 }) end,
    ["is reached by a piston"] = function(stage)
      stage:block({ 1, 0, -1 }, { 2, 2, 1 }, { motion = "kinematic", velocity = { -3, 0, 0 } })
    end,
    ["has its floor start to rise"] = function(stage)
      stage.floor.motion = "kinematic"
      stage.floor.velocity = kipup.up
    end,
  }
  for name, change in pairs(changes) do
    it("moves when it " .. name, function()
      local stage = scenery.stage()
      stage.world:add_layer "ghost"
      stage.world:set_layers_collide("ghost", "default", false)
      local character = stage:character { 0, 0, 0 }
      stage.world:step(10)
      change(stage, character)
      stage.world:run(0.5)
      assert.is_true(character.position:length() > 0.1)
    end)
  end
end)

describe("characters", function()
  it("block each other, and slide past when they meet off centre", function()
    local stage = scenery.stage()
    local post = stage:character { 0, 0, -2 }
    local blocked, passing = stage:character { 0, 0, 0 }, stage:character { 0.3, 0, -4 }
    assert.near(-2 + 0.705, stage:walk(blocked, { 0, 0, -2 }, 1).z, 1e-3)
    assert.is_true(stage:walk(passing, { 0, 0, 2 }, 3).z > 0)
    assert.near(0, post.position:distance { 0, REST, -2 }, 1e-3)
  end)

  it("do not shove each other, whatever their margins", function()
    local stage = scenery.stage()
    local wide, thin = stage:character({ 0, 0, -1 }, { margin = 0.1 }), stage:character({ 0, 0, 0 }, { margin = 0 })
    assert.near(-0.3, stage:walk(thin, { 0, 0, -2 }, 1).z, 1e-3)
    assert.equal(-1, wide.position.z)
  end)

  it("pass through triggers, and through layers that they do not collide with", function()
    local stage = scenery.stage()
    stage:block({ -5, 0, -1.2 }, { 5, 3, -1 }, { trigger = true })
    stage:block({ -5, 0, -2.2 }, { 5, 3, -2 }, { layer = "curtain" })
    stage.world:set_layers_collide("character", "curtain", false)
    assert.near(-4, stage:walk(stage:character { 0, 0, 0 }, { 0, 0, -4 }, 1).z, 1e-3)
  end)
end)
