local kipup = require "kipup"
local core = require "kipup.core"

describe("a world", function()
  it("rounds a duration up to ticks, but not for a rounding error", function()
    local world = kipup.world { hz = 60 }
    assert.same({ 0, 1, 18, 19, 66 }, {
      world:ticks_in(0), world:ticks_in(0.001), world:ticks_in(0.1 + 0.2), world:ticks_in(0.301), world:ticks_in(1.1),
    })
  end)

  it("draws SplitMix64's published sequence", function()
    local world = kipup.world { seed = 1234567 }
    assert.equal(6457827717110365317, world:random(math.mininteger, math.maxinteger) - math.mininteger)
    assert.equal(3203168211198807973, world:random(math.mininteger, math.maxinteger) - math.mininteger)
  end)

  it("draws every whole number in a range, and no other", function()
    local world, counts = kipup.world(), {}
    for _ = 1, 3000 do
      local value = world:random(-1, 1)
      counts[value + 2] = (counts[value + 2] or 0) + 1
    end
    assert.equal(3, #counts)
    for _, count in pairs(counts) do assert.near(1000, count, 100) end
  end)
end)

describe("the scripts' logarithm", function()
  it("is exact on whole powers of its base", function()
    for power = -8, 15 do
      assert.equal(power, core.math.log(tonumber("1e" .. power), 10))
      assert.equal(power * 9, core.math.log(2.0 ^ (power * 9), 2))
    end
  end)
end)
