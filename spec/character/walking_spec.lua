local kipup = require "kipup"
local data = require "spec.support.data"
local scenery = require "spec.support.scenery"

local ROUNDS = data.full and 300 or 6
local REST = 0.005 -- Half the default margin.

local function always_grounded(character)
  return function() assert(character.grounded, "it left the ground") end
end

describe("a walking character", function()
  it("rests half its margin above the floor, and keeps its very position", function()
    scenery.vary(ROUNDS, function(stage, between)
      local margin = between(0, 0.1)
      local character = stage:character({ 0, 0, 0 }, { margin = margin })
      assert.is_true(character.grounded)
      assert.near(margin / 2, stage:walk(character, kipup.zero, 0.1).y, 3e-4)
      local position = character.position
      stage:walk(character, kipup.zero, 0.2)
      assert.equal(position, character.position)
      assert.equal(stage.floor, character.ground)
    end)
  end)

  it("moves for one tick on one call", function()
    local stage = scenery.stage()
    local character = stage:character { 0, 0, 0 }
    character:move(6, 5, 0)
    stage.world:step(3)
    assert.near(0, character.position:distance { 0.1, REST, 0 }, 1e-5)
  end)

  it("goes up and down 18 cm stairs, grounded all the way and at full speed", function()
    scenery.vary(ROUNDS, function(stage, between)
      local speed, across = between(1, 6), between(-0.5, 0.5)
      stage:stairs(8, 0.18, between(0.25, 0.4))
      local character = stage:character { 0, 0, 0 }
      local seconds = stage.world:ticks_in(5 / speed) / stage.world.hz
      local top = stage:walk(character, { across * speed, 0, -speed }, seconds, always_grounded(character))
      assert.near(8 * 0.18 + REST, top.y, 1e-3)
      assert.near(-speed * seconds, top.z, 0.01)
      local foot = stage:walk(character, { -across * speed, 0, speed }, seconds, always_grounded(character))
      assert.near(0, foot:distance { 0, REST, 0 }, 0.02)
    end)
  end)

  it("climbs a ledge of exactly its step and none higher, whatever its size and speed", function()
    scenery.vary(2 * ROUNDS, function(stage, between)
      local radius = between(0.1, 0.8)
      local profile = { radius = radius, step = between(0.35 * radius, 0.6) }
      local speed = between(0.5, 10)
      stage:block({ -30, 0, -30 }, { -1, profile.step, -1 })
      stage:block({ 1, 0, -30 }, { 30, profile.step + 0.005, -1 })
      local low, high = stage:character({ -15, 0, 0 }, profile), stage:character({ 15, 0, 0 }, profile)
      local velocity = { between(-1, 1) * speed, 0, -speed }
      assert.near(profile.step + REST, stage:walk(low, velocity, 1.5 / speed, always_grounded(low)).y, 1e-3)
      local stopped = stage:walk(high, velocity, 1.5 / speed, always_grounded(high))
      assert.near(REST, stopped.y, 1e-3)
      assert.is_true(stopped.z > -1)
    end)
  end)

  it("climbs stairs whose every rise is its step", function()
    scenery.vary(ROUNDS, function(stage, between)
      stage:stairs(4, 0.35, between(0.1, 0.5))
      local character = stage:character { 0, 0, 0 }
      assert.near(1.4 + REST, stage:walk(character, { 0, 0, -3 }, 1.5, always_grounded(character)).y, 1e-3)
    end)
  end)

  it("steps over a thin rail, a pipe and a short steep ramp", function()
    scenery.vary(ROUNDS, function(stage, between)
      stage:block({ -9, 0, -1.01 }, { 9, between(0.15, 0.34), -1 })
      stage.world:add_body {
        shape = kipup.capsule { radius = 0.15, height = 18 },
        position = stage:to_world { 0, 0.15, -2.5 },
        rotation = stage.turn * kipup.quat.axis_angle(kipup.forward, math.pi / 2),
      }
      local degrees = between(50, 85)
      stage:ramp({ 0, 0, -4 }, degrees, 0.3 / math.sin(math.rad(degrees)))
      stage:block({ -9, 0, -9 }, { 9, 0.3, -4 - 0.3 / math.tan(math.rad(degrees)) })
      local character = stage:character { 0, 0, 0 }
      local reached = stage:walk(character, { 0, 0, -3 }, 2, always_grounded(character))
      assert.near(0, reached:distance { 0, 0.3 + REST, -6 }, 0.02)
    end)
  end)

  it("goes over anything round that rises no more than its step, and up nothing higher", function()
    scenery.vary(8 * ROUNDS, function(stage, between)
      local radius = between(0.15, 0.6)
      local profile = { radius = radius, step = between(0.5 * radius, 0.6), slope = between(0.4, 0.9) }
      local size = profile.step * between(0.5, 2)
      local shape = kipup.capsule { radius = size, height = between(0, 1) < 0.5 and 2 * size or 8 }
      local function walk_at(x, top)
        local lying = stage.turn * kipup.quat.axis_angle(kipup.forward, math.pi / 2)
        stage.world:add_body { shape = shape, position = stage:to_world { x, top - size, -2 }, rotation = lying }
        local character, highest = stage:character({ x, 0, 0 }, profile), 0
        stage:walk(character, { 0, 0, -2 }, 2, function() highest = math.max(highest, stage:where(character).y) end)
        return highest
      end
      local top = profile.step * between(0.6, 1)
      assert.near(top + REST, walk_at(-10, top), 0.01)
      -- What counts is the rise to where it is flat enough to walk on, to within a tread of that slope.
      top = profile.step + size * (1 - math.cos(profile.slope)) + radius / 8 * math.tan(profile.slope)
      assert.is_true(walk_at(10, top + 0.01) < profile.step)
    end)
  end)

  it("takes a step at the top of a slope, measured from the foot of the step", function()
    scenery.vary(ROUNDS, function(stage, between)
      local degrees = between(10, 44)
      local height = 2 * math.tan(math.rad(degrees))
      stage:ramp({ 0, 0, -1 }, degrees, 3)
      stage:block({ -9, 0, -9 }, { 9, height + 0.35, -3 })
      local character = stage:character { 0, 0, 0 }
      assert.near(height + 0.35 + REST, stage:walk(character, { 0, 0, -3 }, 2).y, 1e-3)
    end)
  end)

  it("passes a doorway with a sill and only just the headroom", function()
    scenery.vary(ROUNDS, function(stage, between)
      local sill = between(0.05, 0.3)
      stage:block({ -9, 0, -1.6 }, { 9, sill, -1 })
      stage:block({ -9, sill + 1.82, -1.6 }, { 9, 4, -1 })
      assert.is_true(stage:walk(stage:character { 0, 0, 0 }, { 0, 0, -2 }, 1.5).z < -2.5)
    end)
  end)

  it("stands for 10 s on a slope without drifting", function()
    scenery.vary(ROUNDS, function(stage, between)
      local degrees = stage.world.hz == 60 and 30 or between(5, 45)
      stage:ramp({ 0, 0, 0 }, degrees, 10)
      local character = stage:character { 0, 3 * math.tan(math.rad(degrees)), -3 }
      local start = stage:walk(character, kipup.zero, 0.1)
      assert.near(-3, start.z, 1e-3)
      stage.world:run(10)
      assert.near(0, start:distance(stage:where(character)), 1e-4)
      assert.is_true(character.grounded)
    end)
  end)

  it("keeps its level speed up and down the steepest slope of its profile", function()
    scenery.vary(ROUNDS, function(stage, between)
      local degrees = between(20, 60)
      stage:ramp({ 0, 0, -1 }, degrees, 20)
      local character = stage:character({ 0, 0, 0 }, { slope = math.rad(degrees) })
      assert.near(-6, stage:walk(character, { 0, 0, -6 }, 1, always_grounded(character)).z, 0.01)
      assert.near(0, stage:walk(character, { 0, 0, 6 }, 1, always_grounded(character)).z, 0.01)
    end)
  end)

  it("cannot climb a steeper slope, by walking or by jumping", function()
    scenery.vary(ROUNDS, function(stage, between)
      stage:ramp({ 0, 0, -1 }, stage.world.hz == 60 and 60 or between(47, 89), 10)
      local character = stage:character { 0, 0, 0 }
      stage:walk(character, { between(-3, 3), 0, -4 }, 1, function()
        assert(character.grounded and stage:where(character).y < REST + 1e-3, "it climbed")
      end)
      stage:walk(character, { 0, 0, -4 }, 2, function()
        if character.grounded then character:jump(3) end
        assert(stage:where(character).y < 9 / (2 * 9.81) + 0.02, "it climbed by jumping")
      end)
    end)
  end)

  it("crosses a floor of many triangles with no bump and no lost speed", function()
    scenery.vary(ROUNDS, function(stage, between)
      local vertices, triangles, side = {}, {}, 30
      for index = 0, side * side - 1 do
        local x, z = index % side - side / 2, index // side - side / 2
        vertices[index + 1] = { 0.2 * x + between(-0.05, 0.05), 0, 0.2 * z + between(-0.05, 0.05) }
        if index % side > 0 and index >= side then
          triangles[#triangles + 1] = { index + 1, index + 1 - side, index }
          triangles[#triangles + 1] = { index, index + 1 - side, index - side }
        end
      end
      local floor = kipup.mesh { vertices = vertices, triangles = triangles }
      stage.world:add_body { shape = floor, position = stage.origin }
      local character = stage:character { 0, 0, 0 }
      stage:walk(character, { 1.2, 0, -1.6 }, 1, function()
        assert(math.abs(stage:where(character).y - REST) < 1e-4, "a bump")
        assert(math.abs(character.velocity:length() - 2) < 1e-3, "lost speed")
      end)
    end, { floor = false })
  end)

  it("follows a height field", function()
    local function height_at(x) return 0.3 * math.abs(x % 4 - 2) end
    local world, heights = kipup.world(), {}
    for index = 0, 21 * 21 - 1 do heights[index + 1] = height_at(index % 21) end
    world:add_body { shape = kipup.height_field { heights = heights, columns = 21, cell = 1 } }
    local character = world:add_character { position = { 1, 0.3, 1 } }
    for _ = 1, 240 do
      character:move(4, 0, 3)
      world:step()
      assert(character.grounded and math.abs(character.position.y - height_at(character.position.x) - 0.012) < 0.015)
    end
    assert.near(0, character.position:level():distance { 17, 0, 13 }, 1e-3)
  end)

  it("slides along a wall and a floor of many blocks as if they were one", function()
    scenery.vary(ROUNDS, function(stage)
      for x = -1, 12 do
        stage:block({ x / 2, -1, -2 }, { x / 2 + 0.5, 0, 2 })
        stage:block({ x / 2, 0, -1 }, { x / 2 + 0.5, 2, -0.355 })
      end
      local character = stage:character { 0, REST, 0 }
      stage:walk(character, { 3, 0, -2 }, 1.5, function(tick)
        local expected = kipup.vec3(3 * tick / stage.world.hz, REST, 0)
        assert(stage:where(character):distance(expected) < 1e-3, "it caught on a seam")
      end)
    end, { floor = false })
  end)

  it("comes to rest in a corner of any angle, with no jitter", function()
    scenery.vary(ROUNDS, function(stage, between)
      local half = math.rad(between(10, 75))
      for sign = -1, 1, 2 do
        local turn = kipup.quat.axis_angle(kipup.up, sign * half)
        stage:place({ 0.2, 3, 10 }, kipup.vec3(0, 1.5, -3) + turn * kipup.vec3(sign * 0.1, 0, 4), turn)
      end
      local character = stage:character { 0, 0, 0 }
      local velocity = { between(-0.1, 0.1), 0, -5 }
      local rest = stage:walk(character, velocity, 1)
      assert.near(0, rest:distance { 0, REST, -3 + 0.355 / math.sin(half) }, 2e-3)
      stage:walk(character, velocity, 0.3, function()
        assert(stage:where(character):distance(rest) < 1e-5, "jitter")
      end)
    end)
  end)

  it("passes a gap only if it is wider than twice its radius and its margin", function()
    scenery.vary(ROUNDS, function(stage, between)
      local profile = { radius = between(0.2, 0.8), margin = between(0.002, 0.1) }
      local needed = 2 * profile.radius + profile.margin
      for place, gap in ipairs { 2 * profile.radius, needed - 0.001, needed + 0.001 } do
        local x = 8 * place
        stage:block({ x - 3, 0, -3 }, { x - gap / 2, 3, -1 })
        stage:block({ x + gap / 2, 0, -3 }, { x + 3, 3, -1 })
        local character = stage:character({ x + between(-0.1, 0.1), 0, 0 }, profile)
        assert.equal(gap > needed, stage:walk(character, { 0, 0, -4 }, 1).z < -1)
      end
    end)
  end)

  it("cannot pass between two boxes that touch at a corner", function()
    scenery.vary(ROUNDS, function(stage)
      stage:block({ 1, 0, -1 }, { 3, 2, 1 })
      stage:block({ -1, 0, -3 }, { 1, 2, -1 })
      local reached = stage:walk(stage:character { 0, 0, 0 }, { 9, 0, -9 }, 0.5)
      assert.near(0, reached:distance { 0.645, REST, -0.645 }, 1e-3)
    end)
  end)

  it("is stopped by a 5 cm wall at 50 m/s, and at 1,000", function()
    scenery.vary(ROUNDS, function(stage, between)
      local distance = between(2, 4)
      stage:block({ -9, 0, -distance - 0.05 }, { 9, 9, -distance })
      for x, speed in ipairs { 50, 999 } do
        local reached = stage:walk(stage:character { 2 * x, 0, 0 }, { 0, 0, -speed }, 0.2)
        assert.near(0.355 - distance, reached.z, 1e-3)
      end
    end)
  end)

  it("walks the same far from the origin", function()
    local function route(origin)
      local stage = scenery.stage { origin = origin, hz = 240 }
      stage:stairs(4, 0.25, 0.25)
      local character = stage:character { 0, 0, 0 }
      return stage:walk(character, { 0.07, 0, -1.3 }, 3, always_grounded(character))
    end
    assert.near(0, route { 0, 0, 0 }:distance(route { 9000, 0, -9000 }), 2e-3)
  end)

  it("stands in a groove whose sides are too steep, and walks along it", function()
    scenery.vary(ROUNDS, function(stage)
      stage:ramp({ 0, 0, 0 }, 60, 5)
      stage:ramp({ 0, 0, 0 } + kipup.quat.axis_angle(kipup.right, math.rad(-60)) * kipup.vec3(0, 0, 5), -60, 5)
      local character = stage:character { 0, 1, 0.2 }
      stage.world:run(1)
      local reached = stage:walk(character, { 2, 0, 0 }, 1, always_grounded(character))
      assert.near(0, reached:distance { 2, 0.355 / 0.5 - 0.35, 0 }, 2e-3)
    end, { floor = false })
  end)
end)
