local kipup = require "kipup"

-- Plays a game until it quits, and gives what its actors said.
local function play(path)
  local world <close>, lines, over = kipup.world(), {}, false
  world:observe("log", function(_, text) lines[#lines + 1] = text end)
  world:on("quit", function() over = true end)
  world:start(path)
  assert(world:run_until(function() return over end, 20))
  return lines
end

describe("the example", function()
  it("of an obstacle course is run to its goal, with one jump", function()
    local lines = play "examples/obstacle_course.lua"
    assert.matches("^landed at 4", lines[1])
    assert.equal("made it", lines[2])
  end)

  it("of an ambush ends with a blow from behind, unseen", function()
    assert.same({ "struck from the back" }, play "examples/ambush.lua")
  end)
end)
