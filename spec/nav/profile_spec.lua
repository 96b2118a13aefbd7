local kipup = require "kipup"

describe("a profile", function()
  it("is a person unless told otherwise", function()
    local person = kipup.profile()
    for name, value in pairs { radius = 0.35, height = 1.8, step = 0.35, slope = math.pi / 4, margin = 0.01 } do
      assert.near(value, person[name], 1e-6)
    end
    assert.same({}, person.abilities)
    assert.equal(1, person.costs.mud)
  end)

  it("is a value, which `with` copies", function()
    local otter = kipup.profile { radius = 0.25, abilities = { "jump", "swim" }, costs = { water = 0.5 } }
    local timid = otter:with { costs = { hazard = math.huge } }
    assert.same({ "swim", "jump" }, timid.abilities)
    assert.same({ true, false }, { timid:can "swim", timid:can "fly" })
    assert.same({ 0.5, math.huge, 1 }, { timid.costs.water, timid.costs.hazard, otter.costs.hazard })
    assert.equal(otter, timid:with { costs = { hazard = 1 } })
    assert.not_equal(otter, timid)
    assert.error_matches(function() otter.radius = 1 end, "read%-only")
  end)

  it("names what is wrong with its options", function()
    local cases = {
      ["radius must be from 0"] = { radius = -1 },
      ["in radians"] = { slope = 45 },
      ['an ability must be "swim"'] = { abilities = { "swin" } },
      ["must be a list"] = { abilities = { swim = true } },
      ['did you mean "water"'] = { costs = { watter = 2 } },
      ["the cost of mud must be from 0.1"] = { costs = { mud = -2 } },
      ["mud must be a cost"] = { costs = { mud = 0 } },
    }
    for message, options in pairs(cases) do
      assert.error_matches(function() kipup.profile(options) end, message)
    end
  end)
end)
