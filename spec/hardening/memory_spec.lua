local kipup = require "kipup"

describe("a script that meets the memory limit within the library", function()
  after_each(function() kipup.set_limits() end)

  it("is stopped as it begins to wait, and the world goes on", function()
    local kinds, hoard = {}, nil
    local world <close> = kipup.world { on_error = function(failure) kinds[#kinds + 1] = failure.kind end }
    local function add() hoard = { hoard } end
    world:task(function()
      world:wait(0.05) -- So that the next wait needs no more stack.
      repeat until not pcall(add)
      world:wait(1)
    end)
    world:step()
    collectgarbage()
    assert(kipup.set_limits { memory = collectgarbage "count" / 1024 + 0.1 })
    world:run(2)
    assert.same({ 121, { "memory" } }, { world.tick, kinds })
  end)
end)
