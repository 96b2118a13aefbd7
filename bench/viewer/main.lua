-- The window's frame rate, and what the profiler costs. Usage: main.lua [frames|profiler]
local kipup = require "kipup"
local measure = require "bench.measure"
local viewer = require "kipup.debug.viewer"

local median = measure.median

local function new_world()
  local world = kipup.world { sleep = false }
  world:add_body { shape = kipup.box { size = { 120, 2, 120 } }, position = { 0, -1, 0 } }
  return world
end

local function place_in_square(index, side, spacing)
  return kipup.vec3(index % side - (side - 1) / 2, 0, index // side - (side - 1) / 2) * spacing
end

local function heading(world) return kipup.quat.axis_angle(kipup.up, world:random() * 2 * math.pi) * kipup.forward end

local function ragdolls()
  local world = new_world()
  for index = 0, 99 do
    local character = world:add_character { position = place_in_square(index, 10, 3), facing = heading(world) }
    character:go_limp { impulse = heading(world) * 100, at = character.position + kipup.up * 1.5 }
  end
  return world
end

-- Short scripts in mixed states, each with a short query: the most clock readings for the work done.
local Sentry = kipup.behaviour("Sentry", { profile = kipup.profile {}, start = "left" })
for state, turn in pairs { left = 0.02, right = -0.02 } do
  local rotation = kipup.quat.axis_angle(kipup.up, turn)
  Sentry:state(state, function(self)
    local character = self.character
    character.forward = rotation * character.forward
    character:move(character.forward)
    self.world:raycast_any(character.position + kipup.up * 2, character.forward, 5)
    if self.world:random() < 0.02 then return turn > 0 and "right" or "left" end
  end)
end

local function sentries(side)
  local world = new_world()
  for index = 0, side * side - 1 do
    world:spawn(Sentry, { position = place_in_square(index, side, 3), facing = heading(world) })
  end
  return world
end

local SETTINGS = { false, {}, { trace = true } }

-- The same game in three worlds, which alternate tick by tick so that the machine's moods reach all
-- alike. Adds to the seconds of each setting.
local function time_settings(worlds, ticks, shift, seconds)
  for setting, options in ipairs(SETTINGS) do
    local world = worlds[(setting + shift) % 3 + 1]
    if options then world:start_profiler(options) else world:stop_profiler() end
  end
  collectgarbage() -- And then none, because its long pauses would land on one world by chance.
  collectgarbage "stop"
  for turn = 1, 3 * ticks do
    local setting, start = turn % 3 + 1, os.clock()
    worlds[(setting + shift) % 3 + 1]:step()
    seconds[setting] = seconds[setting] + os.clock() - start
  end
  collectgarbage "restart"
end

-- Each world has each setting in turn, since where it lies in memory is worth a few percent.
local function measure_profiler(name, make, ticks)
  local worlds, plain, profiled, traced = { make(), make(), make() }, {}, {}, {}
  for run = 1, 5 do
    local seconds = { 0, 0, 0 }
    for shift = 0, 2 do time_settings(worlds, ticks, shift, seconds) end
    plain[run], profiled[run], traced[run] = seconds[1] / ticks / 3, seconds[2] / seconds[1], seconds[3] / seconds[1]
  end
  assert(worlds[1]:hash() == worlds[3]:hash(), "profiling changed the game")
  local row = "%-16s %6.3f ms a tick   profiled %+5.1f%%   with a trace %+5.1f%%"
  print(row:format(name, median(plain) * 1000, median(profiled) * 100 - 100, median(traced) * 100 - 100))
  measure.at_most(3, name .. ": % that profiling adds", median(profiled) * 100 - 100)
end

-- The window's own loop, with the simulation in real time. With no display it draws unseen.
local function measure_frames(name, distance)
  local native, world = assert(viewer "native"), ragdolls()
  local source = { world = world, advance = function() return world:step() or true end }
  local title = os.getenv "DISPLAY" and "kipup" or nil
  local options = { title = title, width = 1280, height = 720, mask = 1, paused = false }
  local window <close> = assert(viewer("window").new(source, options))
  window.director.camera.target, window.director.camera.distance = kipup.zero, distance
  window:frame(0) -- Compiles the shaders.
  local times, last = { 0 }, native.seconds()
  while world.time < 3 do
    assert(window:frame(times[#times]))
    local now = native.seconds()
    times[#times + 1], last = now - last, now
  end
  table.remove(times, 1)
  local row = "%-28s %5.1f frames a second, slowest %5.1f   (%s)"
  print(row:format(name, 1 / median(times), 1 / times[#times], window.display:driver()))
  measure.at_least(15, name .. ": frames a second", 1 / median(times))
end

if arg[1] ~= "profiler" then
  measure_frames("100 ragdolls, all in view", 42)
  measure_frames("100 ragdolls, from close by", 12)
end
if arg[1] ~= "frames" then
  measure_profiler("100 ragdolls", ragdolls, 40)
  measure_profiler("100 sentries", function() return sentries(10) end, 120)
  measure_profiler("1,024 sentries", function() return sentries(32) end, 20)
end
