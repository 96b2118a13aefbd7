local kipup = require "kipup"
local vec3, quat = kipup.vec3, kipup.quat

local function heading(yaw) return vec3(-math.sin(yaw), 0, -math.cos(yaw)) end

local function assert_close(expected, actual, tolerance)
  assert(actual:distance(expected) <= (tolerance or 1e-5), ("%s is not %s"):format(actual, vec3(expected)))
end

local function random_directions(count)
  local world <close> = kipup.world { seed = 7 }
  local directions = {}
  for place = 1, count do
    directions[place] = vec3(world:random() - 0.5, world:random() - 0.5, world:random() - 0.5):normalized()
  end
  return directions
end

describe("vectors", function()
  it("do arithmetic, with tables and numbers too", function()
    assert.equal(vec3(5, 7, 9), vec3(1, 2, 3) + { 4, 5, 6 })
    assert.equal(vec3(3, 3, 3), { x = 4, y = 5, z = 6 } - vec3(1, 2, 3))
    assert.equal(vec3(2, 4, 6), 2 * vec3(1, 2, 3))
    assert.equal(vec3(-0.5, -1, -1.5), -vec3(1, 2, 3) / 2)
    assert.equal(32, vec3(1, 2, 3):dot { 4, 5, 6 })
    assert.equal(vec3(0, 0, 1), kipup.right:cross(kipup.up))
    assert.equal(13, vec3(3, 4, 12):length())
    assert.equal(5, vec3(1, 1, 1):distance { 4, 5, 1 })
    assert.equal(vec3(1, 2, 3), kipup.zero:lerp({ 4, 8, 12 }, 0.25))
    assert.equal("vec3(1, 0, -2.5)", tostring(vec3(1, -0.0, -2.5)))
  end)

  it("normalise at any length, and keep zero", function()
    assert_close({ 0.6, 0.8, 0 }, vec3(3e-30, 4e-30, 0):normalized())
    assert_close({ 0.6, 0.8, 0 }, vec3(3e30, 4e30, 0):normalized())
    assert.equal(kipup.zero, kipup.zero:normalized())
  end)

  it("project on a plane, and give a triangle's normal", function()
    assert_close({ 1, 0, 3 }, vec3(1, 2, 3):project_on_plane { 0, 5, 0 })
    assert.equal(kipup.up, kipup.triangle_normal({ 0, 0, 0 }, { 2, 0, 0 }, { 0, 0, -2 }))
    assert.equal(kipup.zero, kipup.triangle_normal({ 0, 0, 0 }, { 1, 1, 1 }, { 2, 2, 2 }))
  end)
end)

describe("the angle between directions", function()
  it("is 0 to itself and pi to its opposite at every heading", function()
    for tenth = 1, 3600 do
      local direction = heading(math.rad(tenth / 10)) * 3
      assert(direction:angle(direction) == 0)
      assert(math.abs(direction:angle(-direction) - math.pi) < 1e-6)
      assert(math.abs(direction:signed_angle(-direction) - math.pi) < 1e-6)
    end
  end)

  it("is 0 for a zero vector", function()
    assert.equal(0, kipup.zero:angle(kipup.up))
    assert.equal(0, kipup.forward:signed_angle(kipup.zero))
  end)

  it("keeps its digits when it is tiny", function()
    assert.near(1e-5, kipup.forward:angle(heading(1e-5)), 1e-10)
  end)

  it("ignores height when it is signed", function()
    local target = heading(math.rad(-45)) + kipup.up
    assert.near(math.rad(-45), kipup.forward:signed_angle(target), 1e-6)
    assert.equal("right", kipup.forward:side(target))
  end)

  it("goes the short way round", function()
    assert.near(math.rad(160), kipup.forward:signed_angle(heading(math.rad(-200))), 1e-6)
  end)

  it("tells left from right and front from behind at every heading", function()
    for degrees = 0, 359, 7 do
      local yaw = math.rad(degrees)
      local forward = heading(yaw)
      assert.equal("left", forward:side(heading(yaw + 2.5)))
      assert.equal("right", forward:side(heading(yaw - 0.01)))
      assert.equal("left", forward:side(heading(yaw + math.pi)))
      assert.near(math.sin(0.5), forward:cross2(heading(yaw + 0.5)), 1e-6)
      assert.is_true(forward:faces(heading(yaw + 1.5)))
      assert.is_false(forward:faces(heading(yaw - 1.6)))
    end
  end)
end)

describe("a look rotation", function()
  it("takes -Z to any forward, at unit length and never upside down", function()
    local directions = random_directions(500)
    for _, extreme in ipairs { { 0, 1, 0 }, { 0, -1, 0 }, { 0, 0, 1 }, { 1e-7, 1, 0 }, { 3e-6, -1, 2e-6 } } do
      directions[#directions + 1] = vec3(extreme)
    end
    for _, forward in ipairs(directions) do
      local look = quat.look(forward * 4)
      assert(math.abs(look.x ^ 2 + look.y ^ 2 + look.z ^ 2 + look.w ^ 2 - 1) < 1e-6)
      assert_close(forward, look * kipup.forward)
      assert(look.up.y > -1e-6 and math.abs(look.right.y) < 1e-5)
    end
  end)

  it("rolls to the up that it is given", function()
    assert_close(kipup.right, quat.look(kipup.forward, kipup.right).up)
  end)
end)

describe("rotations", function()
  it("turn left for a positive yaw, and compose from the right", function()
    local yaw, pitch = quat.axis_angle(kipup.up, math.pi / 2), quat.axis_angle(kipup.right, math.pi / 2)
    assert_close({ -1, 0, 0 }, yaw * kipup.forward)
    assert_close(kipup.up, (yaw * pitch) * kipup.forward)
    assert_close({ 1, 2, 3 }, yaw:inverse() * (yaw * { 1, 2, 3 }))
  end)

  it("join any two directions, opposite and nearly opposite ones too", function()
    local directions = random_directions(200)
    for place = 2, #directions do
      local from, to = directions[place - 1], directions[place]
      assert_close(to, quat.between(from, to) * from)
      assert_close(-from, quat.between(from, -from) * from)
      local nearly = (to * 1e-5 - from):normalized()
      assert_close(nearly, quat.between(from, nearly) * from)
    end
  end)

  it("slerp at a constant rate, the short way", function()
    local from, to = quat.axis_angle(kipup.up, math.rad(10)), quat.axis_angle(kipup.up, math.rad(290))
    assert_close(heading(math.rad(-10)), from:slerp(to, 0.25).forward)
    assert.near(math.rad(80), from:angle(to), 1e-6)
  end)

  it("slerp between a quaternion and its negative without collapsing", function()
    local rotation = quat.axis_angle({ 1, 2, 3 }, 1)
    local negative = quat.new(-rotation.x, -rotation.y, -rotation.z, -rotation.w)
    assert.equal(rotation, negative)
    assert_close(rotation.forward, rotation:slerp(negative, 0.5).forward)
  end)

  it("rotate towards a goal by a bounded step, and land on it exactly", function()
    local goal = quat.axis_angle(kipup.up, 1)
    assert_close(heading(0.3), quat.identity:rotate_towards(goal, 0.3).forward)
    assert.equal(goal, quat.identity:rotate_towards(goal, 1.1))
    assert_close(heading(0.3) * 2, (kipup.forward * 2):rotate_towards(-kipup.forward, 0.3))
    assert_close({ 2, 0, 0 }, (kipup.forward * 2):rotate_towards({ 9, 0, 0 }, 2))
  end)

  it("stay at unit length through a long product", function()
    local rotation, step = quat.identity, quat.axis_angle({ 1, 2, 3 }, 0.1)
    for _ = 1, 20000 do rotation = rotation * step end
    assert.near(1, rotation.forward:length(), 1e-5)
  end)
end)
