local kipup = require "kipup"

local function said_in(path)
  local world <close>, lines = kipup.world(), {}
  world:observe("log", function(_, text) lines[#lines + 1] = text end)
  world:start(path)
  world:run(7)
  return lines, #world:actors()
end

describe("the example", function()
  it("of two doors sends each body its own way, and all arrive", function()
    local lines, left = said_in "examples/two_doors.lua"
    local cat, otter, ogre = lines[1]:match "[%d.]+" + 0, lines[2]:match "[%d.]+" + 0, lines[3]:match "[%d.]+" + 0
    assert.is_true(otter == 16 and cat > otter and ogre > cat)
    assert.equal(0, left)
  end)

  it("of a drone flies from a grid into voxels, and over a thin wall", function()
    assert.equal("delivered", said_in("examples/drone.lua")[1])
  end)
end)
