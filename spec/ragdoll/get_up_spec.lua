local cast = require "spec.support.cast"
local falls = require "spec.support.falls"
local scenery = require "spec.support.scenery"

describe("getting up", function()
  it("stands where the body came to rest", function()
    local actor = cast.person(scenery.stage(), { 0, 0, 0 })
    falls.strike(actor.character, { 0, 0, 1 })
    actor.world:run(4)
    local pelvis = actor.character.focus
    assert.is_true(falls.get_up(actor))
    assert.equal("standing", actor.character.mode)
    assert.near(0, actor.position:distance { pelvis.x, 0, pelvis.z }, 0.05)
  end)
end)
