local kipup = require "kipup"
local testing = require "kipup.testing"
local Pilot = require "examples.heist.pilot"

local GAME = "examples/heist/main.lua"

describe("the heist", function()
  local world, pilot, thief

  local function has_logged(pattern) return table.concat(world.logged, "\n"):find(pattern) ~= nil end

  -- Leaves one kind of the watch in the house, and returns the first of it.
  local function only(behaviour)
    for _, guard in ipairs(world:actors { tag = "guard" }) do
      if guard.behaviour ~= behaviour then guard:despawn() end
    end
    return world:actor { tag = "guard" }
  end

  before_each(function()
    world = testing.world()
    world:start(GAME)
    pilot = Pilot.new(world)
    thief = pilot.thief
  end)

  after_each(function() world:close() end)

  it("is won by input alone", function()
    pilot:steal()
    assert.equal("won", world.memory.outcome, table.concat(world.logged, "\n"))
    assert.is_true(has_logged "Vault#%d+: is blown open")
  end)

  it("is lost by a thief who runs into the yard and does not fight #slow", function()
    pilot.fights = false
    pilot:go(world:actor { behaviour = "Guard" }.memory.route[2], function() return false end)
    assert.same({ "lost", 0 }, { world.memory.outcome, thief.memory.hp })
  end)

  it("fells a guard with one blow from behind #slow", function()
    local guard = only "Guard"
    world:run(3)
    thief.position = guard.position - guard.character.forward * 2
    pilot:go(guard.position, function() return guard.state ~= "patrol" end)
    assert.in_state(guard, "beaten")
  end)

  it("has a brute who cannot follow through the gap #slow", function()
    local brute = only "Brute"
    thief.position = { 15, 3, 10.5 }
    brute:switch("chase", thief)
    pilot:go(thief.position + { 7, 0, 0.5 })
    assert(world:run_until(function() return has_logged "cannot get at Thief#%d+: unreachable" end, 10))
    assert.within(brute, 1, { 19, 3, 10.5 })
    assert.is_true(brute.position.x < 19 and thief.memory.hp == 100)
  end)

  it("has a scout who calls a guard out through a door, which shuts again #slow", function()
    local scout, sleeper = world:actor { behaviour = "Scout" }, world:actor { tag = "guard", near = { 14, 0, 9 } }
    local door = world:actor { behaviour = "Door", near = sleeper }
    sleeper.memory.route = { sleeper.position }
    sleeper:switch "patrol"
    scout.position, thief.position = { 16, 3, 18.5 }, { 17.5, 0, 18.5 }
    scout.character.forward = { 1, 0, 0 }
    assert.eventually_in(sleeper, "investigate", 1)
    assert.eventually_in(door, "open", 5)
    assert(world:run_until(function() return sleeper.position.z > 13 end, 3))
    assert.eventually_in(door, "shut", 30)
  end)

  it("lets the thief up the ladder #slow", function()
    only "Scout":despawn()
    local ladder = world:actor { behaviour = "Ladder" }
    pilot:go(ladder.position)
    world.input:tap "use"
    assert.eventually_in(thief, "climb", 1)
    assert.eventually_in(thief, "sneak", 5)
    assert.within(thief, 0.1, ladder.memory.other_end)
  end)

  it("keeps the jewel from a thief who has not blown the vault #slow", function()
    local jewel = world:actor { behaviour = "Jewel" }
    assert.equal("unreachable", select(2, world.space:find_path(thief.position, jewel.position)))
  end)

  it("can be won from a save #slow", function()
    local path = os.tmpname()
    finally(function() os.remove(path) end)
    pilot:use(world:actor { behaviour = "Keg", near = world:actor { behaviour = "Vault" } })
    assert(world:save(path))
    local restored <close> = assert(kipup.restore(path, { scripts = { GAME } }))
    restored:observe("log", function() end)
    Pilot.new(restored):steal()
    assert.equal("won", restored.memory.outcome)
  end)
end)
