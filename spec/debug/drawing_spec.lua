local kipup = require "kipup"
local core = require "kipup.core"

local vec3 = kipup.vec3

describe("debug drawing", function()
  local world
  before_each(function()
    world = kipup.world()
    world:set_drawing "all"
  end)

  it("records nothing until it is switched on", function()
    local quiet = kipup.world()
    quiet:draw_sphere({ 0, 0, 0 }, 1)
    assert.is_false(quiet:is_drawing())
    assert.same({}, quiet:draw_list "all")
    assert.is_false(quiet:is_drawing())
  end)

  it("gives back each shape as it was drawn", function()
    local turn = kipup.quat.axis_angle(kipup.up, 1)
    world:draw_capsule({ 0, -1, 0 }, { 0, 1, 0 }, 5, { color = "#102030", filled = true })
    world:draw_box({ 1, 2, 3 }, { 4, 5, 6 }, turn, { color = "#10203040", layer = "paths" })
    world:draw_text({ 7, 8, 9 }, 42)
    local capsule, box, text = table.unpack(world:draw_list())
    assert.same({
      kind = "capsule", layer = "scripts", color = "#102030ff", filled = true,
      points = { vec3(0, -1, 0), vec3(0, 1, 0) }, radius = 5,
    }, capsule)
    assert.same({
      kind = "box", layer = "paths", color = "#10203040", filled = false,
      position = vec3(1, 2, 3), size = vec3(4, 5, 6), rotation = turn,
    }, box)
    assert.same({ "42", vec3(7, 8, 9) }, { text.text, text.position })
  end)

  it("keeps a drawing through its own tick, or for its seconds", function()
    world:draw_sphere({ 0, 0, 0 }, 1)
    world:draw_text({ 0, 0, 0 }, "stays", { time = 0.3 })
    local counts = {}
    for tick = 1, 19 do
      core.step(world)
      counts[tick] = #world:draw_list()
    end
    assert.same({ 2, 1, 1, 0 }, { counts[1], counts[2], counts[18], counts[19] })
  end)

  it("records and lists only the chosen layers", function()
    world:set_drawing { "paths", "sight" }
    for _, layer in ipairs { "paths", "sight", "scripts" } do world:draw_sphere({ 0, 0, 0 }, 1, { layer = layer }) end
    assert.equal(2, #world:draw_list "all")
    assert.equal(1, #world:draw_list "sight")
    world:set_drawing "paths"
    assert.equal(1, #world:draw_list "all")
  end)

  it("draws a cone on its sphere, out to its half angle and no further", function()
    local apex, reach, widest = vec3(1, 2, 3), vec3(3, 0, -4), 0
    world:draw_cone(apex, reach, math.rad(35))
    for _, line in ipairs(world:draw_list()) do
      local offset = line.points[2] - apex
      assert.near(5, offset:length(), 1e-4)
      widest = math.max(widest, offset:angle(reach))
    end
    assert.near(math.rad(35), widest, 1e-4)
  end)

  it("turns an arc to the left about up", function()
    world:draw_arc(kipup.zero, kipup.forward, kipup.up, math.pi / 2)
    local items = world:draw_list()
    assert.near(0, items[#items].points[2]:distance(-kipup.right), 1e-5)
  end)

  it("names a wrong argument, also while drawing is off", function()
    world:set_drawing(false)
    local origin = kipup.zero
    assert.error_matches(function() world:draw_sphere(origin, -1) end, "draw_sphere: radius must be from 0")
    assert.error_matches(function() world:draw_line(origin, { 0, 0 / 0, 0 }) end, "draw_line: .*to")
    assert.error_matches(function() world:draw_point(origin, { color = "#12" }) end, 'color must be .* got "#12"')
    assert.error_matches(function() world:draw_point(origin, { colour = "red" }) end, 'did you mean "color"')
    assert.error_matches(function() world:set_drawing { "path" } end, 'no layer "path" %(did you mean "paths"')
    world:close()
    assert.error_matches(function() world:draw_point(origin) end, "closed")
  end)
end)
