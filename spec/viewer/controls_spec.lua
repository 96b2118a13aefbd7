local kipup = require "kipup"
local viewer = require "spec.support.viewer"

if not viewer.available then return pending "controls need the viewer" end

local Camera, Controls, Pace = viewer.module "camera", viewer.module "controls", viewer.module "pace"
local vec3 = kipup.vec3

describe("the controls", function()
  local world, controls, camera
  before_each(function() world, controls, camera = kipup.world(), Controls.new(), Camera.new { yaw = 0 } end)

  local function hold(values)
    for control, value in pairs(values) do controls:set(control, value) end
    controls:feed(world.input, camera)
    world:step()
    return world.input
  end

  it("move relative to the camera, and no faster on a diagonal", function()
    assert.equal(kipup.forward, hold({ w = 1 }):vector "move")
    assert.near(0, hold({ d = 1 }):vector("move"):distance(vec3(1, 0, -1) / math.sqrt(2)), 1e-6)
    camera:turn(math.pi / 2, 0)
    assert.near(0, hold({ d = 0 }):vector("move"):distance(-kipup.right), 1e-6)
    assert.is_false(hold({ s = 1 }):down "move")
  end)

  it("ignore a stick's drift, and scale the rest of its tilt", function()
    assert.is_false(hold({ ["pad leftx"] = 0.1, ["pad lefty"] = 0.1 }):down "move")
    assert.near(0, hold({ ["pad leftx"] = 0.6, ["pad lefty"] = 0 }):vector("move"):distance(vec3(0.5, 0, 0)), 1e-6)
    assert.near(1, hold({ ["pad leftx"] = 1, ["pad lefty"] = -1 }):value "move", 1e-6)
  end)

  it("keep an action down while any of its controls is", function()
    assert.is_true(hold({ f = 1, j = 1 }):pressed "attack")
    assert.is_true(hold({ f = 0 }):down "attack")
    assert.is_true(hold({ j = 0 }):released "attack")
  end)

  it("take a game's own, and release an action that a reload drops", function()
    assert(controls:bind { attack = "Mouse Left", jump = false, throttle = { "Pad RightTrigger" } })
    local input = hold { ["mouse left"] = 1, space = 1, c = 1, ["pad righttrigger"] = 0.5 }
    assert.same({ true, false, true }, { input:down "attack", input:down "jump", input:down "crouch" })
    assert.equal(0.5, input:value "throttle")
    assert(controls:bind())
    assert.is_false(hold({}):down "throttle")
  end)

  it("name a wrong control, and keep the old ones", function()
    local _, problem = controls:bind { jump = "Spcae" }
    assert.equal('controls.jump: there is no control "Spcae" (did you mean "space"?)', problem)
    assert.matches('controls.move: "up" is not forward', select(2, controls:bind { move = { up = "W" } }))
    assert.is_true(hold({ space = 1 }):down "jump")
  end)
end)

describe("the pace", function()
  local function ticks_in_ten_seconds(pace, frames_a_second)
    local ticks = 0
    for _ = 1, 10 * frames_a_second do ticks = ticks + pace:advance(1 / frames_a_second, 60) end
    return ticks
  end

  it("runs the world's rate at any frame rate, and a share of it in slow motion", function()
    for _, rate in ipairs { 15, 60, 144 } do assert.near(600, ticks_in_ten_seconds(Pace.new(false), rate), 1) end
    local slow = Pace.new(false)
    slow:shift(-2)
    assert.near(150, ticks_in_ten_seconds(slow, 60), 1)
  end)

  it("lets one tick through a pause for each step, and shows that tick whole", function()
    local pace = Pace.new(false)
    pace:step()
    assert.same({ 1, 1 }, { ticks_in_ten_seconds(pace, 60), pace:fraction() })
  end)

  it("does not chase the time lost in a stall", function()
    assert.is_true(Pace.new(false):advance(3600, 60) <= 16)
  end)
end)
