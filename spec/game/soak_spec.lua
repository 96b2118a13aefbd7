local kipup = require "kipup"
local testing = require "kipup.testing"

local FULL = os.getenv "KIPUP_FULL"
-- Each half is whole rounds of the files, since memory swings by a tenth with the one that was reloaded last.
local SECONDS, RELOAD_SECONDS = FULL and 3600 or 48, 3
local FILES = { "guards", "fighter", "fixtures", "level" }

local function lua_kilobytes()
  collectgarbage()
  collectgarbage()
  return collectgarbage "count"
end

-- The core's memory too, where the system tells it.
local function resident_kilobytes()
  local status <close> = io.open "/proc/self/status"
  return status and tonumber(status:read("a"):match "VmRSS:%s*(%d+)") or 0
end

describe("a town of 200 characters", function()
  it("plays on through a reload every few seconds, with no error and flat memory #slow", function()
    local world <close> = kipup.world { on_error = "raise" }
    local entered, reloads, tunings = {}, 0, setmetatable({}, { __mode = "k" })
    world:observe("log", function() end)
    world:observe("transition", function(_, _, state) entered[state] = (entered[state] or 0) + 1 end)
    world:start("bench/game/town.lua", { 200 })

    local function play(seconds)
      for _ = 1, seconds // RELOAD_SECONDS do
        world:run(RELOAD_SECONDS)
        reloads, tunings[world:actor { tag = "guard" }.tuning] = reloads + 1, true
        assert(testing.edit(world, ("examples/heist/%s.lua"):format(FILES[reloads % #FILES + 1]), "\n", " \n"))
      end
      return lua_kilobytes(), resident_kilobytes()
    end

    -- Histories, caches and pools fill in the first half.
    local lua_before, resident_before = play(SECONDS // 2)
    local strikes = entered.strike
    local lua_after, resident_after = play(SECONDS // 2)
    local report = ("%d reloads, %d strikes; Lua %.0f to %.0f KB; resident %d to %d KB"):format(
      reloads, entered.strike, lua_before, lua_after, resident_before, resident_after
    )
    if FULL then print(report) end
    local generations = 0
    for _ in pairs(tunings) do generations = generations + 1 end
    assert.is_true(generations <= 3, generations .. " generations of code are still alive")
    assert.equal(200, #world:characters())
    assert.is_true(entered.strike > strikes * 1.25 and entered.beaten > 0 and entered.open > 0, report)
    assert.is_true(lua_after < lua_before * (FULL and 1.03 or 1.1), report)
    if FULL then assert.is_true(resident_after < resident_before * 1.05, report) end
  end)
end)
