local testing = require "kipup.testing"
local kipup = require "kipup"

describe("an assertion", function()
  local actor
  before_each(function()
    local Statue = kipup.behaviour("Statue", { profile = kipup.profile {} })
    actor = testing.world { gravity = { 0, 0, 0 } }:spawn(Statue, { position = { 1, 0, 0 } })
  end)

  local function message_of(assertion, ...) return tostring(select(2, pcall(assertion, ...))):match "Expected.*" end

  it("holds for what is so", function()
    assert.near({ 1, 0, 0.01 }, actor.position, 0.02)
    assert.near(kipup.quat.look { 0, 0, -1 }, actor.character.rotation)
    assert.near(1, 1.01, 0.02)
    assert.within(actor, 5, { 4, 4, 0 })
    assert.is_not.within(actor, 4.99, { 4, 4, 0 })
    assert.facing(actor, { 1, 30, -2 })
    assert.in_state(actor, "idle")
  end)

  it("says what it found", function()
    assert.equal("Expected Statue#1 at (1, 0, 0) to be within 1 m of (4, 4, 0), but it is 5 m away",
      message_of(assert.within, actor, 1, { 4, 4, 0 }))
    assert.matches("but that is 45.0 degrees to its right", message_of(assert.facing, actor, { 2, 0, -1 }))
    assert.matches('not to be in "idle".*0.00 s  idle %(spawn%)', message_of(assert.is_not.in_state, actor, "idle"))
    assert.matches('to reach "100%%" within 1 s', message_of(assert.eventually_in, actor, "100%", 1))
    assert.matches("Expected values to be near", message_of(assert.near, 1, 2, 0.5))
  end)
end)
