local kipup = require "kipup"
local viewer = require "spec.support.viewer"

if not viewer.available then return pending "pictures need the viewer" end

local vec3, hue = kipup.vec3, viewer.hue

local function solid(color) return { color = color, filled = true } end

local RED, GREEN, BLUE = solid "#ff0000", solid "#00ff00", solid "#0000ff"

-- With a field of 90 degrees, 10 m away, a metre is 10 of the 200 pixels.
local function from_the_front(origin)
  local camera = { target = origin, yaw = 0, pitch = 0, distance = 10, field_of_view = math.pi / 2 }
  return { size = { 200, 200 }, camera = camera }
end

local function drawing_world()
  local world = kipup.world()
  world:set_drawing(true)
  return world
end

local function brightness(picture, point) return (picture:pixel(picture:locate(point))) end

describe("a picture #slow", function()
  for _, origin in ipairs { kipup.zero, vec3(5000, 0, -5000) } do
    it("holds each shape where perspective puts it, at " .. tostring(origin), function()
      local world = drawing_world()
      world:draw_sphere(origin + vec3(0, 0, 0), 1, RED)
      world:draw_box(origin + vec3(-5, 5, -0.05), { 4, 2, 0.1 }, nil, GREEN)
      world:draw_capsule(origin + vec3(3, -5, 0), origin + vec3(7, -5, 0), 0.5, BLUE)
      local picture = assert(world:screenshot(nil, from_the_front(origin)))
      local expected = {
        red = { { 100, 100 }, { 108, 100 }, { 100, 91 } },
        green = { { 31, 41 }, { 68, 58 } },
        blue = { { 127, 150 }, { 172, 150 }, { 150, 147 } },
        grey = { { 112, 96 }, { 108, 91 }, { 28, 50 }, { 50, 62 }, { 122, 150 }, { 178, 150 }, { 150, 157 } },
      }
      for color, pixels in pairs(expected) do
        for _, pixel in ipairs(pixels) do
          assert.equal(color, hue(picture, pixel[1], pixel[2]), table.concat(pixel, ", "))
        end
      end
      local x, y = picture:locate(origin + vec3(-5, 5, 0))
      assert.near(0, math.abs(x - 50) + math.abs(y - 50), 0.01)
    end)
  end

  it("hides the far behind the near", function()
    local world = drawing_world()
    world:draw_sphere({ 0, 0, 2 }, 0.5, RED)
    world:draw_sphere({ 0, 0, -2 }, 3, BLUE)
    local picture = assert(world:screenshot(nil, from_the_front(kipup.zero)))
    assert.same({ "red", "blue" }, { hue(picture, 100, 100), hue(picture, 115, 100) })
  end)

  it("shows a body's shadow on a box and on a mesh", function()
    local corners = { { -9, 0, -9 }, { -9, 0, 9 }, { 9, 0, 9 }, { 9, 0, -9 } }
    local mesh = kipup.mesh { vertices = corners, triangles = { { 1, 2, 3 }, { 1, 3, 4 } } }
    for _, floor in ipairs { kipup.box { size = { 18, 0.001, 18 } }, mesh } do
      local world = kipup.world()
      world:add_body { shape = floor }
      world:add_body { shape = kipup.box { size = { 4, 0.1, 4 } }, position = { 0, 1.5, 0 } }
      local camera = { target = kipup.zero, distance = 14, pitch = 0.3 }
      local picture = assert(world:screenshot(nil, { size = { 200, 200 }, camera = camera }))
      assert.is_true(brightness(picture, { 0.5, 0, 0.5 }) < brightness(picture, { -0.5, 0, 3.5 }) - 40)
    end
  end)

  it("sees into a room through the back of its wall, but not through the front", function()
    for triangle, expected in pairs { [{ 1, 2, 3 }] = "grey", [{ 3, 2, 1 }] = "red" } do
      local world, corners = drawing_world(), { { -5, -5, 3 }, { 5, -5, 3 }, { 0, 5, 3 } }
      world:add_body { shape = kipup.mesh { vertices = corners, triangles = { triangle } } }
      world:draw_sphere(kipup.zero, 1, RED)
      assert.equal(expected, hue(assert(world:screenshot(nil, from_the_front(kipup.zero))), 100, 100))
    end
  end)

  it("lets something that moves show faintly through a wall", function()
    local function redness(pen)
      local world = drawing_world()
      world:add_body { shape = kipup.box { size = { 8, 8, 1 } }, position = { 0, 0, 3 } }
      world:draw_sphere(kipup.zero, 1, pen)
      local red, green = assert(world:screenshot(nil, from_the_front(kipup.zero))):pixel(100, 100)
      return red - green
    end
    assert.is_true(redness(RED) < 0)
    assert.is_true(redness { color = "#ff0000", filled = true, id = 1 } > 40)
  end)

  it("frames the action by itself, and shows only the chosen layers", function()
    local world = drawing_world()
    world:add_body { shape = kipup.box { size = { 400, 1, 400 } }, position = { 0, -0.5, 0 } }
    world:draw_sphere({ 90, 1, 70 }, 1, RED)
    world:draw_sphere({ 96, 1, 70 }, 1, { color = "#0000ff", filled = true, layer = "paths" })
    local picture = assert(world:screenshot(nil, { size = { 200, 100 } }))
    assert.equal("red", hue(picture, picture:locate { 90, 1, 70 }))
    assert.equal("blue", hue(picture, picture:locate { 96, 1, 70 }))
    picture = assert(world:screenshot(nil, { size = { 200, 100 }, layers = "paths" }))
    assert.equal("blue", hue(picture, 100, 50))
    assert.is_true(world:is_drawing "scripts")
  end)

  it("puts several ticks side by side, seen from one place", function()
    local world = kipup.world()
    local Ball = kipup.behaviour("Ball", { start = "roll" })
    Ball:state("roll", function() world:draw_sphere({ (world.tick + 1) / 5, 0, 0 }, 1, RED) end)
    world:spawn(Ball)
    local options = from_the_front(kipup.zero)
    options.frames, options.stride, options.columns, options.layers = 4, 10, 2, "scripts"
    local picture = assert(world:screenshot(nil, options))
    assert.same({ 30, 404, 404 }, { world.tick, picture.width, picture.height })
    assert.same({ "red", "red", "red" }, { hue(picture, 324, 100), hue(picture, 140, 304), hue(picture, 364, 304) })
    assert.equal("grey", hue(picture, 324, 304))
    assert.is_false(world:is_drawing())
  end)

  it("is saved as a PNG of its size, or names the path that failed", function()
    local path, world = os.tmpname(), kipup.world()
    finally(function() os.remove(path) end)
    assert(world:screenshot(path, { size = { 123, 45 } }))
    local file <close> = assert(io.open(path, "rb"))
    assert.same({ "\137PNG\r\n\26\n", 13, "IHDR", 123, 45, 25 }, { string.unpack(">c8I4c4I4I4", file:read "a") })
    assert.same(
      { nil, "io", "cannot write /no/such/folder/a.png: No such file or directory" },
      { world:screenshot("/no/such/folder/a.png", { size = { 16, 16 } }) }
    )
  end)
end)

describe("the options of a picture", function()
  it("are checked before anything is drawn", function()
    local world = kipup.world()
    local function refuses(options, message)
      assert.error_matches(function() world:screenshot(nil, options) end, message)
    end
    refuses({ size = { 100, 0 } }, "World:screenshot: the height in size must be .* from 16 to 4096")
    refuses({ camera = { pitch = 45 } }, "pitch must be from .* radians, got 45")
    refuses({ camera = { taget = { 0, 0, 0 } } }, 'did you mean "target"')
    refuses({ frames = 65 }, "frames must be a whole number from 1 to 64")
    assert.equal("too_large", select(2, world:screenshot(nil, { frames = 9, size = { 4096, 4096 } })))
  end)
end)
