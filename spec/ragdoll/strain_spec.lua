local falls = require "spec.support.falls"
local kipup = require "kipup"
local scenery = require "spec.support.scenery"

local vec3 = kipup.vec3

describe("a ragdoll under strain", function()
  it("eases out of itself and out of a wall", function()
    scenery.vary(6, function(stage, between)
      local character = stage:character { 0, 0, 0 }
      local pose, skeleton = character.rig.skeleton:bones(), character.rig.skeleton
      for side, outward in pairs { left = -1, right = 1 } do
        local inward = kipup.quat.between({ outward, 0, 0 }, { -0.35 * outward, -1, -0.2 })
        pose[skeleton:find(side .. "_upper_arm")].rotation = inward
      end
      character:set_pose(pose)
      stage:block({ -2, 0, between(0.04, 0.05) }, { 2, 3, 1 })
      character:go_limp()
      local fastest = falls.speedometer(character)
      for _ = 1, stage.world:ticks_in(0.1) do
        stage.world:step()
        assert.is_true(fastest() < 3, ("a bone moves at %g m/s"):format(fastest()))
      end
    end)
  end)

  it("stays on the near side of a thin wall at 40 m/s", function()
    scenery.vary(12, function(stage, between)
      local character, world = stage:character { 0, 0.5, 0 }, stage.world
      local distance = between(2, 4)
      if stage.kind == "boxes" then
        stage:block({ -20, 0, -distance - 0.05 }, { 20, 20, -distance })
      else
        local corners = { { -20, -1, -distance }, { 20, -1, -distance }, { 20, 20, -distance }, { -20, 20, -distance } }
        local shape = kipup.mesh { vertices = corners, triangles = { { 1, 2, 3 }, { 1, 3, 4 } } }
        world:add_body { shape = shape, position = stage.origin, rotation = stage.turn }
      end
      character:go_limp { impulse = stage.turn * vec3(between(-0.2, 0.2), 0, -1):normalized() * 40 * character.mass }
      for _ = 1, world:ticks_in(0.6) do
        world:step()
        for _, bone in ipairs(character.ragdoll:bones()) do
          assert.is_true(stage:where(bone).z > -distance, bone.name)
        end
      end
      assert.is_true(falls.widest_gap(character) < 0.02)
    end)
  end)
end)
