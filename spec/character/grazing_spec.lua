local kipup = require "kipup"

describe("a character that comes to a wall's end in line with its face", function()
  -- Each line cuts a tenth of a millimetre or two into the distance that the mover keeps.
  it("goes on along it at full speed", function()
    local world, radius, speed = kipup.world { seed = 3 }, 0.6, 4
    world:add_body { shape = kipup.box { size = { 20, 1, 20 } }, position = { 0, -0.5, 0 } }
    local face = kipup.mesh { vertices = { { 0, -1, 0 }, { 0, 5, 0 }, { 0, 0, 3 } }, triangles = { { 1, 2, 3 } } }
    local wall = world:add_body { shape = face }
    local character = world:add_character { profile = { radius = radius, height = 2.4 } }
    local rest = radius + character.profile.margin / 2
    for _ = 1, 1000 do
      wall.rotation = kipup.quat.axis_angle(kipup.up, world:random() * 6)
      local start = wall.rotation * kipup.vec3(rest - 0.0001 - world:random() * 0.0002, 0.005, -0.04)
      local way = wall.rotation * kipup.vec3(-0.0005 * world:random(), 0, 1)
      character.position = start
      for _ = 1, 3 do
        character:move(way * speed)
        world:step()
      end
      assert.near(3 * speed / world.hz, (character.position - start):dot(way), 0.002)
    end
  end)
end)
