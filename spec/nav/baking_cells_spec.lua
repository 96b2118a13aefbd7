local kipup = require "kipup"
local paths = require "spec.support.paths"

local vec3, between, refused = kipup.vec3, paths.between, paths.refused

local function add_box(world, lower, upper, layer)
  lower, upper = vec3(lower), vec3(upper)
  return world:add_body { shape = kipup.box { size = upper - lower }, position = (lower + upper) / 2, layer = layer }
end

local function floored(origin)
  local world = kipup.world()
  add_box(world, origin + vec3(-9, -1, -9), origin + vec3(20, 0, 20))
  return world
end

local function assert_divided(world, origin)
  local options = { region = { origin, origin + vec3(6, 3, 6) } }
  local grid, voxels = world:bake_grid(options), world:bake_voxels(options)
  refused("unreachable", between(grid, { 0, 2 }, { 5, 2 }))
  refused("unreachable", between(voxels, { 0, 1, 2 }, { 5, 1, 2 }))
  assert.truthy(between(grid, { 0, 0 }, { 0, 5 }))
  assert.truthy(between(voxels, { 0, 0, 0 }, { 0, 2, 5 }))
end

describe("cells baked from geometry", function()
  it("keep a 2 cm wall, wherever it stands between two centres", function()
    for _, origin in ipairs { kipup.zero, vec3(5000, 3, -5000) } do
      for step = 0, 8 do
        local world = floored(origin)
        world:add_body {
          shape = kipup.box { size = { 0.02, 9, 20 } },
          position = origin + vec3(2.6 + step / 10, 0, 3),
          rotation = kipup.quat.axis_angle(kipup.up, step % 2 * 0.3),
        }
        assert_divided(world, origin)
      end
    end
  end)

  it("keep a wall of single triangles that lies exactly between two cells", function()
    local world = floored(kipup.zero)
    local vertices = { { 3, -1, -1 }, { 3, -1, 20 }, { 3, 20, -1 } }
    world:add_body { shape = kipup.mesh { vertices = vertices, triangles = { { 1, 2, 3 } } } }
    assert_divided(world, kipup.zero)
  end)

  it("give back the grid whose walls were raised", function()
    local grid = paths.grid({ "##.###", "#...._", "#.##.#" }, { cell = 0.7, origin = { -2, 1, 3 } })
    local world, lower, upper = kipup.world(), grid:bounds()
    grid:raise_walls(world)
    local baked = world:bake_grid { region = { lower, upper }, cell = 0.7 }
    assert.same({ 6, 3 }, { baked.width, baked.depth })
    for cell = 0, 17 do assert.same({ grid:get(cell % 6, cell // 6) }, { baked:get(cell % 6, cell // 6) }) end
  end)

  it("step over kerbs, measure headroom, and leave out what moves or is on other layers", function()
    local world = floored(kipup.zero)
    world:add_layer "glass"
    add_box(world, { 0, 0, 0 }, { 1, 0.3, 1 })
    add_box(world, { 1.2, 1.25, 0 }, { 1.3, 2, 1 })
    add_box(world, { 2, 0, 0 }, { 3, 2, 1 }, "glass")
    world:add_body { shape = kipup.sphere { radius = 0.5 }, position = { 3.5, 1, 0.5 }, motion = "dynamic" }
    local options = { region = { kipup.zero, { 4, 0, 1 } } }
    local grid = world:bake_grid(options)
    assert.same({ "floor", "floor", "wall", "floor" },
      { grid:get(0, 0), grid:get(1, 0), grid:get(2, 0), (grid:get(3, 0)) })
    assert.equal(1.25, select(4, grid:get(1, 0)))
    options.layers = "default"
    assert.equal("floor", world:bake_grid(options):get(2, 0))
  end)

  it("fill exactly the voxels that a sphere enters", function()
    local world, center = kipup.world(), vec3(10.2, 9.7, 10.4)
    world:add_body { shape = kipup.sphere { radius = 8 }, position = center }
    local voxels = world:bake_voxels { region = { kipup.zero, { 20, 20, 20 } } }
    local function gap(at, cell) return math.max(cell - at, at - cell - 1, 0) end
    for index = 0, 7999 do
      local x, y, z = index % 20, index // 20 % 20, index // 400
      local depth = 8 - vec3(gap(center.x, x), gap(center.y, y), gap(center.z, z)):length()
      if math.abs(depth) > 2e-3 and (depth > 0) ~= (voxels:get(x, y, z) == "solid") then
        error(("voxel %d, %d, %d is %g deep"):format(x, y, z, depth))
      end
    end
  end)

  it("give paths that the mover walks, from wherever it can stand", function()
    local world = floored(kipup.zero)
    for _ = 1, 14 do
      world:add_body {
        shape = kipup.box { size = { 0.02 + world:random() * 3, 4, 0.02 + world:random() } },
        position = { world:random() * 16, 0, world:random() * 16 },
        rotation = kipup.quat.axis_angle(kipup.up, world:random() * 3),
      }
    end
    local grid = world:bake_grid { region = { kipup.zero, { 16, 0, 16 } }, cell = 0.2 }
    local function place() return vec3(1 + world:random() * 14, 0, 1 + world:random() * 14) end
    local walked = 0
    for _ = 1, 60 do
      local from = place()
      local path = grid:find_path(from, place(), { profile = {} })
      if path and #world:overlap_sphere(from + kipup.up, 0.36) == 0 then
        for _, to in ipairs(path.points) do
          assert(world:can_move(from, to))
          from = to
        end
        walked = walked + 1
      end
    end
    assert.is_true(walked > 30)
  end)
end)
