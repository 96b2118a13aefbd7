local data = require "spec.support.data"
local json = require "dkjson"
local viewer = require "spec.support.viewer"

local KIPUP, GAME = data.build .. "/kipup", "spec/viewer/walker.lua"

local function run(command)
  local pipe = assert(io.popen(command .. " 2>&1"))
  local output = pipe:read "a"
  return output, (select(3, pipe:close()))
end

local function read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

describe("the command line #slow", function()
  local folder
  before_each(function() folder = run("mktemp -d"):match "[^\n]+" end)
  after_each(function() run("rm -r " .. folder) end)

  it("profiles a run without changing it, and lists the steps over a budget", function()
    local plain = run(KIPUP .. " run --ticks 30 " .. GAME)
    local command = "%s run --ticks 30 --profile %s/t.json --budget 0.000001 %s"
    local output, status = run(command:format(KIPUP, folder, GAME))
    assert.equal(0, status)
    assert.matches("Walker%.stand.*30 of 30 steps went over 1e%-06 ms\n  tick 1: .*and 10 more", output)
    assert.equal(assert(plain:match "hash %x+"), output:match "hash %x+")
    local steps = 0
    for _, event in ipairs(json.decode(read(folder .. "/t.json")).traceEvents) do
      if event.name == "step" then steps = steps + 1 end
    end
    assert.equal(30, steps)
  end)

  if not viewer.available then return pending "the rest needs the viewer" end

  it("writes a contact sheet with no display, and without changing the run", function()
    local plain = run(KIPUP .. " run --ticks 60 " .. GAME)
    local command = "env -u DISPLAY %s run --ticks 60 --screenshot %s/s.png --frames 6 --size 100x80 --layers all %s"
    assert.same({ plain, 0 }, { run(command:format(KIPUP, folder, GAME)) })
    assert.same({ 3 * 104 - 4, 2 * 84 - 4, 25 }, { string.unpack(">I4I4", read(folder .. "/s.png"), 17) })
  end)

  it("names the cause in one line when it cannot draw or write", function()
    local function assert_fails(command, cause)
      local output, status = run(command:format(KIPUP, GAME))
      assert.matches("^kipup: " .. cause .. "[^\n]*\n$", (output:gsub("^.*started\n", "")))
      assert.equal(1, status)
    end
    assert_fails("env -u DISPLAY -u WAYLAND_DISPLAY -u SDL_VIDEODRIVER %s play %s", "there is no display .*DISPLAY")
    assert_fails("SDL_VIDEODRIVER=dummy %s play %s", "OpenGL 3.3 is not available")
    assert_fails("SDL_VIDEODRIVER=dummy %s run %s --screenshot " .. folder .. "/s.png", "OpenGL 3.3 is not available")
    assert_fails("%s run %s --screenshot /no/such/s.png", "cannot write /no/such/s.png: No such file or directory")
    assert_fails("%s run %s --profile " .. folder, "cannot write .*: Is a directory")
    assert_fails("%s run %s --frames 4", "%-%-frames shapes a picture, so it needs %-%-screenshot")
    assert.equal("", (run("ls " .. folder)))
  end)

  it("moves the player by real keys, reloads as it plays, and seeks in the recording", function()
    if not os.execute "(command -v xvfb-run && command -v xdotool) >/dev/null" then return pending "it needs Xvfb" end
    run(("cp %s %s/game.lua"):format(GAME, folder))
    local command = "env -u WAYLAND_DISPLAY xvfb-run -a sh spec/viewer/press_keys.sh %s %s"
    local output, status = run(command:format(KIPUP, folder))
    local log = read(folder .. "/log")
    assert.equal(0, status, output .. log)
    assert.matches("walks at x 0, z %-4\n.*walks at x 7, z 0\n.*waves\nexit 0\nverified %d+ ticks.*\nexit 0\n$", log)
  end)
end)
