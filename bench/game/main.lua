-- A whole tick of the heist with 100 and with 1,000 characters, at the same density.
-- Usage: main.lua [own|shared [SECONDS]], for spaces of each house's own or ones that span the town.
local kipup = require "kipup"
local measure = require "bench.measure"

local COUNTS, SECONDS = { 100, 1000 }, tonumber(arg[2]) or 6
local WARM_UP = 4 -- Seconds, after which the first fights have begun.

local function new_town(count, layout)
  local world = kipup.world { on_error = "raise" }
  world:observe("log", function() end)
  world:start("bench/game/town.lua", { count, layout })
  world:run(WARM_UP)
  return { world = world, count = #world:characters(), spent = 0, limp = 0 }
end

local function count_limp(world)
  local limp = 0
  for _, character in ipairs(world:characters()) do
    if character.mode ~= "standing" then limp = limp + 1 end
  end
  return limp
end

-- The towns take turns a second at a time, so that the machine's moods reach both alike.
local function compare(layout)
  local towns = { new_town(COUNTS[1], layout), new_town(COUNTS[2], layout) }
  for _ = 1, SECONDS do
    for _, town in ipairs(towns) do
      local began = os.clock()
      town.world:run(1)
      town.spent, town.limp = town.spent + os.clock() - began, town.limp + count_limp(town.world)
    end
  end
  print(layout .. " spaces\ncharacters  all actors  off their feet  ms a tick  us a character")
  for _, town in ipairs(towns) do
    local tick = town.spent / town.world:ticks_in(SECONDS)
    local row, limp = "%10d  %10d  %13.0f%%  %9.2f  %14.2f", 100 * town.limp / SECONDS / town.count
    town.each = tick / town.count
    print(row:format(town.count, #town.world:actors(), limp, tick * 1e3, town.each * 1e6))
    town.world:close()
  end
  measure.at_most(1.5, "the game, " .. layout .. " spaces: growth of each actor's cost", towns[2].each / towns[1].each)
end

assert(not arg[1] or arg[1] == "own" or arg[1] == "shared", "usage: main.lua [own|shared [SECONDS]]")
for _, layout in ipairs(arg[1] and { arg[1] } or { "own", "shared" }) do compare(layout) end
