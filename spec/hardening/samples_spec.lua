-- These files were saved from spec/support/saved_scenes.lua. Once a version is released, its files never change.
local kipup = require "kipup"
local scenes = require "spec.support.saved_scenes"

local function restore(name)
  local path = ("spec/hardening/samples/version1-%s.sav"):format(name)
  local world = assert(kipup.restore(path, { scripts = { scenes.GAME } }))
  world:step()
  return world
end

local function each(list, field)
  local found = {}
  for index, item in ipairs(list) do found[index] = field(item) end
  return found
end

describe("a save of the first format still opens, with", function()
  it("actors and what they refer to", function()
    local world <close> = restore "actors"
    assert.same({ 3, "wait", { "staff" } }, { world.tick, world:actor().state, world:actor().tags })
    assert.same({ "Signal", "World", "Task", "Hits" }, each(world.memory, kipup.type))
    assert.is_false(world.memory[world:actor()].alive)
  end)

  it("bodies of each shape, and a joint", function()
    local world <close> = restore "props"
    local kinds = each(world:bodies(), function(body) return body.shape.kind end)
    assert.same({ "box", "hull", "compound", "mesh", "height_field", "sphere" }, kinds)
    assert.same({ "hinge", 5 }, { world:joints()[1].kind, world:joints()[1].motor.strength })
  end)

  it("spaces of each kind, and a path through them", function()
    local world <close> = restore "spaces"
    assert.same({ "grid", "voxels", "navmesh" }, each(world.space.parts, function(part) return part.kind end))
    assert.same({ "wall", "solid" }, { world.space.parts[1]:get(1, 1), (world.space.parts[2]:get(1, 1, 1)) })
    assert.near(9 * 9 / 2, world.space.parts[3]:stats().area, 1e-3)
    assert.is_true(world.memory[1].door and world.memory[2]:is_valid())
  end)

  it("a character in mid-swing", function()
    local world <close> = restore "walker"
    assert.same({ "walk", "swing" }, { world:actor().state, world:actor().character:playing(1).name })
    assert.equal(world:actor().character.ragdoll, world.memory[1])
  end)

  it("a rig of its own, limp and getting up", function()
    local world <close> = restore "creature"
    assert.same({ "ragdoll", "getting_up" }, each(world:characters(), function(character) return character.mode end))
    assert.same({ "body", "head" }, each(world:characters()[1].rig:bones(), function(bone) return bone.name end))
  end)
end)
