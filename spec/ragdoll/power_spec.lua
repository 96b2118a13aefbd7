local cast = require "spec.support.cast"
local falls = require "spec.support.falls"
local kipup = require "kipup"
local scenery = require "spec.support.scenery"

-- The rest pose has the arms straight out.
local function scarecrow()
  local stage = scenery.stage()
  local character = stage:character { 0, 0, 0 }
  character:set_pose(character.rig.skeleton:bones())
  stage.world:step()
  return character, stage.world, stage
end

local function droop(character, side)
  return character:bone(side .. "_upper_arm").y - character:bone(side .. "_hand").y
end

describe("a partial ragdoll", function()
  it("lets one arm hang while the character walks on", function()
    local character, _, stage = scarecrow()
    assert.is_true(character.ragdoll:loosen "left_upper_arm")
    stage:walk(character, { 0, 0, -2 }, 4)
    assert.equal("standing", character.mode)
    assert.near(-8, character.position.z, 0.05)
    assert.is_true(droop(character, "left") > 0.45)
    assert.near(0, droop(character, "right"), 1e-4)
    assert.is_true(falls.widest_gap(character) < 0.01)
  end)

  it("holds up a strong arm, and not a weak one", function()
    local character, world = scarecrow()
    character.ragdoll:set_strength(1)
    character.ragdoll:set_strength(0.05, "left_upper_arm")
    character.ragdoll:loosen "chest"
    world:run(2)
    assert.is_true(droop(character, "left") > 0.4)
    assert.near(0, droop(character, "right"), 0.05)
    assert.near(0.05, character.ragdoll:strength "left_hand", 1e-6)
  end)

  it("blends back into the animation", function()
    local character, world = scarecrow()
    character.ragdoll:loosen "left_upper_arm"
    world:run(2)
    local fastest = falls.speedometer(character)
    character.ragdoll:tighten("left_hand", 0.5)
    for _ = 1, 31 do
      world:step()
      assert.is_true(fastest() < 3.5)
    end
    assert.near(0, droop(character, "left"), 1e-4)
    assert.equal(0, #world:overlap_sphere({ 0, 1, 0 }, 2, { kinds = "bone" }))
  end)

  it("is not torn by a teleport or a sudden turn", function()
    local character, world = scarecrow()
    character.ragdoll:loosen "left_upper_arm"
    world:run(2)
    character.position, character.forward = kipup.vec3(20, 0, 0), kipup.vec3(0, 0, 1)
    world:step(2)
    assert.is_true(falls.widest_gap(character) < 0.01)
    assert.is_true(character.ragdoll:bone("left_hand").velocity:length() < 3)
  end)

  it("flinches from a blow and recovers, leaving a limp arm limp", function()
    local character, world = scarecrow()
    character.ragdoll:loosen "left_upper_arm"
    local head = character:bone "head"
    character:flinch { impulse = { 0, 0, 60 }, at = { 0, 1.4, 0 } }
    world:run(0.12)
    assert.is_true(character:bone("head").z > head.z + 0.05)
    world:run(2)
    assert.near(0, character:bone("head"):distance(head), 1e-3)
    assert.is_true(droop(character, "left") > 0.4)
  end)

  it("staggers as far as its momentum carries it", function()
    local actor = cast.person(scenery.stage(), { 0, 0, 0 })
    assert.is_true((select(2, cast.perform(actor, function() return actor:stagger { impulse = { 140, 0, 0 } } end))))
    assert.near(2 * 0.6 / 2, actor.position.x, 0.03)
    actor.character:go_limp()
    assert.equal("not_standing", select(2, actor.character:flinch { impulse = { 1, 0, 0 } }))
  end)
end)

describe("a powered ragdoll", function()
  it("follows a clip as it falls", function()
    local function elbow_after(strength)
      local character, world = scarecrow()
      local bent = { { 0, kipup.quat.axis_angle(kipup.up, 2) } }
      character.position = kipup.vec3(0, 50, 0)
      character:go_limp { strength = strength }
      local clip = kipup.clip { skeleton = character.rig.skeleton, tracks = { right_forearm = { rotations = bent } } }
      character:play(clip, { hold = true })
      world:run(1)
      return character.ragdoll:joints()[7].angle
    end
    assert.near(2, elbow_after(1), 0.05)
    assert.is_true(elbow_after(0) < 1.5)
  end)
end)
