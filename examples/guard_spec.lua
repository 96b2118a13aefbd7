-- Run with `busted` or `kipup test examples/guard_spec.lua`. The physics is the real one.
local testing = require "kipup.testing"

local GAME = "examples/guard.lua"

-- A guard who looks along -Z, and an intruder who stands still, on the open strip by the west wall.
local function stage(world, intruder_z, guard_z)
  local game = world:load(GAME)
  game.level(world, {})
  local guard = world:spawn(game.Guard, { position = { 1, 0, guard_z or 9 } })
  return guard, world:spawn(game.Intruder, { position = { 1, 0, intruder_z } })
end

describe("a guard", function()
  local world

  before_each(function() world = testing.world() end)

  it("sees an intruder, runs up and knocks it down, and the intruder gets up again", function()
    local guard, intruder = stage(world, 2)
    assert.eventually_in(guard, "strike", 3)
    assert.facing(guard, intruder)
    assert.eventually_in(intruder, "down", 1)
    assert.equal("ragdoll", intruder.character.mode)
    assert.equal(50, intruder.memory.hp) -- It looks the other way, and a blow from behind counts double.
    guard:despawn()
    assert.eventually_in(intruder, "roam", 10)
    assert.equal("standing", intruder.character.mode)
  end)

  it("chases round a wall", function()
    local guard, intruder = stage(world, 2)
    assert.eventually_in(guard, "chase", 1)
    intruder.position = { 3.5, 0, 3.5 }
    assert.eventually_in(intruder, "down", 5)
  end)

  it("can be knocked down from behind", function()
    local guard, intruder = stage(world, 9, 5)
    testing.input(world, { { 0, move = { 0, 0, -1 } }, { 1.4, move = false, attack = "tap" } })
    assert.eventually_in(guard, "down", 3)
    assert.same({ 50, 100 }, { guard.memory.hp, intruder.memory.hp })
  end)

  it("takes a new speed from an edit, and keeps its hit points", function()
    local guard = stage(world, 1, 11)
    guard.memory.hp = 70
    world:run(0.5)
    assert.near(4, guard.character.velocity:length(), 0.01)
    assert(testing.edit(world, GAME, "run = 4", "run = 2"))
    world:run(0.1)
    assert.near(2, guard.character.velocity:length(), 0.01)
    assert.equal(70, guard.memory.hp)
  end)

  it("goes on with its old code after a broken save", function()
    local _, intruder = stage(world, 2)
    local reloaded, code, detail = testing.edit(world, GAME, "run = 4", "run = = 4")
    assert.same({ nil, "syntax" }, { reloaded, code })
    assert.matches("guard.lua:10:", detail)
    assert.eventually_in(intruder, "down", 4)
  end)
end)
