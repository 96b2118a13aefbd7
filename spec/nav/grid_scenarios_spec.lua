local data = require "spec.support.data"
local kipup = require "kipup"
local scenarios = require "spec.support.scenarios"

local MAPS = {
  "arena", "arena2", "den520d", "brc202d", "AR0011SR", "Aftershock", "Aurora", "Paris_1_512",
  "32room_000", "8room_000", "maze512-16-0", "random512-10-0", "random512-35-0",
}

local function check_lengths(map, method, every)
  local grid = kipup.load_grid(data.path("grid/" .. map .. ".map"))
  local options = { smooth = false, method = method, cache = "off" }
  local cases = scenarios.of_grid(map, data.full and 1 or every)
  assert.is_true(#cases > 0)
  for _, case in ipairs(cases) do
    local path = assert(grid:find_path(grid:center(case[1], case[2]), grid:center(case[3], case[4]), options))
    if math.abs(path.length - case[5]) > 0.006 then
      error(("%s: %s is %.4f long"):format(map, table.concat(case, " "), path.length))
    end
  end
end

local with_data = data.available and it or pending

describe("the published grid scenarios", function()
  for _, map in ipairs { "arena2", "den520d" } do
    with_data("all get their length on " .. map, function() check_lengths(map, "fastest", 1) end)
  end

  for _, map in ipairs(MAPS) do
    with_data("get their length from jump point search on " .. map .. " #slow", function()
      check_lengths(map, "fastest", 10)
    end)
    with_data("get their length from A* on " .. map .. " #slow", function() check_lengths(map, "astar", 200) end)
  end
end)
