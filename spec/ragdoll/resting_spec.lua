local falls = require "spec.support.falls"
local kipup = require "kipup"
local scenery = require "spec.support.scenery"

local function sleeper()
  local stage = scenery.stage()
  local character = stage:character { 0, 0, 0 }
  character:go_limp()
  falls.settle(character)
  return character, stage
end

-- A floor of many small triangles, so that every body lies across inner edges.
local function tiled_floor(world)
  local vertices, triangles, side = {}, {}, 121
  for index = 0, side * side - 1 do
    vertices[index + 1] = { index % side - 60, 0, index // side - 60 }
    if index % side > 0 and index > side then
      triangles[#triangles + 1] = { index + 1, index - side, index }
      triangles[#triangles + 1] = { index + 1, index + 1 - side, index - side }
    end
  end
  world:add_body { shape = kipup.mesh { vertices = vertices, triangles = triangles } }
end

local function box_floor(world)
  world:add_body { shape = kipup.box { size = { 120, 2, 120 } }, position = { 0, -1, 0 } }
end

local function assert_hinges_bend_one_way(character)
  for _, joint in ipairs(character.ragdoll:joints()) do
    if joint.kind == "hinge" then assert.near(math.rad(70), joint.angle, math.rad(75)) end
  end
end

describe("a ragdoll at rest", function()
  for name, add_floor in pairs { box = box_floor, mesh = tiled_floor } do
    it("is asleep within 6 s and then exactly still, in 100 falls on a " .. name .. " #slow", function()
      local world, characters = kipup.world {}, {}
      local function between(least, most) return least + (most - least) * world:random() end
      add_floor(world)
      for index = 1, 100 do
        characters[index] = world:add_character { position = { index % 10 * 10 - 45, 0, (index - 1) // 10 * 10 - 45 } }
        falls.strike_at_random(characters[index], between)
      end
      world:run(6)
      local before = {}
      for index, character in ipairs(characters) do
        assert.is_true(character.ragdoll.asleep, ("number %d is awake"):format(index))
        assert_hinges_bend_one_way(character)
        before[index] = falls.positions(character)
      end
      world:run(1)
      for index, character in ipairs(characters) do
        assert.equal(0, falls.farthest_move(before[index], falls.positions(character)))
      end
    end)
  end

  it("wakes when the floor is removed", function()
    local character, stage = sleeper()
    stage.floor:destroy()
    stage.world:run(1)
    assert.near(-9.81 / 2, character.position.y, 0.3)
  end)

  it("wakes when a blast goes off beside it, and when it is struck", function()
    local character, stage = sleeper()
    local start = character.position
    stage.world:explode { position = start + { -1.5, 0.2, 0 } }
    stage.world:run(0.5)
    assert.is_true(character.position.x > start.x + 1)
    falls.settle(character)
    character:go_limp { impulse = { 0, 210, 0 } }
    assert.is_false(character.ragdoll.asleep)
    assert.near(3, character.ragdoll.velocity.y, 1e-3)
  end)

  it("settles with a mass ratio of 100 to 1 across a joint", function()
    scenery.vary(6, function(stage, between)
      local heavy = between(0, 1) < 0.5 and 100 or 0.01
      local rig = kipup.rig {
        bones = {
          { name = "lower", from = { 0, 0.1, 0 }, to = { 0, 0.5, 0 }, radius = 0.1, mass = 1 },
          { name = "upper", parent = "lower", from = { 0, 0.7, 0 }, to = { 0, 1.1, 0 }, radius = 0.1, mass = heavy },
        },
      }
      local character = stage.world:add_character { rig = rig, position = stage:to_world { 0, 0.3, 0 } }
      character:go_limp()
      falls.settle(character, 10)
      assert.is_true(falls.widest_gap(character) < 0.02)
    end)
  end)
end)
