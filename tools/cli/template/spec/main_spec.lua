local testing = require "kipup.testing"

describe("the sentry", function()
  local world, sentry, player

  before_each(function()
    world = testing.world()
    world:start "main.lua"
    sentry, player = world:actor { behaviour = "Sentry" }, world:actor { tag = "player" }
  end)

  it("does not see a player who keeps away", function()
    assert.is_not.eventually_in(sentry, "stare", 5)
  end)

  it("turns to a player who walks up", function()
    testing.input(world, { { 0, move = { 0.3, 0, -0.95 } }, { 1.2, move = false } })
    assert.eventually_in(sentry, "stare", 2)
    world:run(1)
    assert.facing(sentry, player)
    assert.within(player, 6, sentry)
  end)

  it("remembers the sighting when its script is edited", function()
    player.position = { 0, 0, -3 }
    assert.eventually_in(sentry, "stare", 1)
    assert(testing.edit(world, "main.lua", "range = 6", "range = 2"))
    assert.eventually_in(sentry, "watch", 1)
    assert.equal(1, sentry.memory.sightings)
  end)
end)
