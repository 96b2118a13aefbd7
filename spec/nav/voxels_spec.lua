local data = require "spec.support.data"
local kipup = require "kipup"
local paths = require "spec.support.paths"
local scenarios = require "spec.support.scenarios"

local between, refused = paths.between, paths.refused

-- A wall at x = 16, on the edge between two bricks, with a hole of a given size.
local function holed(width, height)
  local voxels = kipup.voxels { width = 33, height = 20, depth = 20 }
  voxels:fill(16, 0, 0, 16, 19, 19, "solid")
  voxels:fill(16, 14, 14, 16, 13 + height, 13 + width, "free")
  return voxels
end

describe("a voxel space", function()
  it("needs every voxel in the bounding box of a move", function()
    local voxels = kipup.voxels { width = 2, height = 2, depth = 2 }
    local function length() return between(voxels, { 0, 0, 0 }, { 1, 1, 1 }, { smooth = false }).length end
    assert.near(math.sqrt(3), length(), 1e-9)
    voxels:set(1, 0, 0, "solid")
    assert.near(1 + math.sqrt(2), length(), 1e-9)
    voxels:set(0, 1, 0, "solid")
    voxels:set(0, 0, 1, "solid")
    refused("unreachable", voxels:search(voxels:center(0, 0, 0), voxels:center(1, 1, 1)):advance(1))
  end)

  it("lets a body through a hole only if it is wider and taller", function()
    for width = 1, 4 do
      for height = width, 5 do
        local voxels = holed(width, height)
        local function passes(spare_width, spare_height)
          local profile = { radius = (width - spare_width) / 2, height = height - spare_height }
          return between(voxels, { 6, 6, 6 }, { 26, 6, 6 }, { profile = profile }) ~= nil
        end
        assert.same({ true, false, false }, { passes(0.02, 0.02), passes(0, 0.02), passes(0.02, 0) })
      end
    end
  end)

  it("gives the body's centre, and a straight line in plain sight", function()
    local path = holed(1, 1):find_path({ 1.25, 2, 3 }, { 13.25, 5, 7 })
    assert.same({ 2, 13, true }, { #path, path.length, path:is_afloat(1) })
  end)

  it("serves only swimmers if it is water, and no body past its limit", function()
    local lake = kipup.voxels { width = 9, height = 9, depth = 9, medium = "water" }
    refused("profile", between(lake, { 2, 2, 2 }, { 6, 2, 2 }, { profile = { abilities = { "fly" } } }))
    local swimmer = { abilities = { "swim" }, costs = { water = 2 } }
    assert.equal(8, between(lake, { 2, 2, 2 }, { 6, 2, 2 }, { profile = swimmer }).cost)
    assert.matches("40 voxels wide", refused("profile", holed(1, 1):nearest(kipup.zero, { profile = { radius = 21 } })))
  end)

  it("fits the largest body that it serves", function()
    local voxels = kipup.voxels { width = 90, height = 121, depth = 41 }
    local giant = { profile = { radius = 19.99, height = 119.98 } }
    assert.equal(45, between(voxels, { 22, 60, 20 }, { 67, 60, 20 }, giant).length)
    voxels:fill(44, 0, 20, 44, 1, 20, "solid")
    refused("unreachable", between(voxels, { 22, 60, 20 }, { 67, 60, 20 }, giant))
  end)

  it("finds the nearest room across a huge solid, and the nearest that a sealed body gets", function()
    local voxels = kipup.voxels { width = 1008, height = 496, depth = 1008 }
    voxels:fill(0, 0, 0, 1007, 495, 1007, "solid")
    voxels:fill(990, 490, 990, 995, 495, 995, "free")
    assert.near(0, voxels:nearest(kipup.zero):distance { 990, 490, 990 }, 0.01)
    local path = between(voxels, { 995, 495, 995 }, { 0, 492, 0 }, { partial = true })
    assert.equal(voxels:center(990, 492, 990), path.points[#path])
  end)

  it("pastes a region at any offset", function()
    local piece = kipup.voxels { width = 20, height = 18, depth = 17 }
    piece:fill(0, 0, 0, 17, 16, 15, "solid")
    piece:set(19, 17, 16, "unloaded")
    local voxels = kipup.voxels { width = 30, height = 30, depth = 30 }
    voxels:fill(0, 0, 0, 29, 29, 29, "unloaded")
    voxels:paste(3, 5, 7, piece)
    for _, at in ipairs { { 0, 0, 0 }, { 17, 16, 15 }, { 18, 16, 15 }, { 17, 17, 15 }, { 19, 17, 16 } } do
      assert.equal(piece:get(table.unpack(at)), voxels:get(at[1] + 3, at[2] + 5, at[3] + 7))
    end
    assert.equal("unloaded", voxels:get(2, 5, 7))
  end)
end)

describe("the published voxel scenarios", function()
  local with_data = data.available and it or pending
  for _, case in ipairs { { "Simple", 10, 1 }, { "DB1", 250, 50 }, { "A1", 500, 50 } } do
    with_data("get their length on " .. case[1] .. " #slow", function()
      local voxels = kipup.load_voxels(data.path("voxel/" .. case[1] .. ".3dmap"))
      local found = scenarios.of_voxels(case[1], data.full and case[3] or case[2])
      assert.is_true(#found >= 20)
      for _, at in ipairs(found) do
        local path = between(voxels, { at[1], at[2], at[3] }, { at[4], at[5], at[6] }, { smooth = false })
        assert.near(at[7], path.length, 1e-4)
      end
    end)
  end
end)
