local core = require "kipup.core"
local kipup = require "kipup"
local paths = require "spec.support.paths"

local Keeper = kipup.behaviour("Keeper", { start = "idle" })
Keeper:state("idle", function() end)

local function through_a_save(memory)
  local world, file = kipup.world(), os.tmpname()
  world:spawn(Keeper, { memory = memory })
  assert(world:save(file))
  local restored = assert(kipup.restore(file, { scripts = { Keeper } }))
  os.remove(file)
  return restored:actors()[1].memory
end

describe("a saved game", function()
  it("keeps spaces with their edits, obstacles, portals and paths", function()
    local grid = paths.grid({ "..S.#?", "W.3._." }, { cell = 2, origin = { 1, 0, 0 } })
    local voxels = kipup.voxels { width = 20, height = 17, depth = 4, origin = { 9, 0, 0 } }
    local joined = kipup.join_spaces { grid, voxels }
    grid:set(0, 0, { headroom = 2.5 })
    voxels:fill(3, 0, 0, 17, 15, 3, "solid")
    voxels:set(1, 16, 2, "unloaded")
    grid:add_obstacle({ position = kipup.zero, radius = 1 }):destroy()
    local door = grid:add_obstacle { position = { 5, 1, 2 }, size = { 0.2, 2, 4 }, door = true }
    local portal = { from = grid, to = voxels, entry = { 8, 0, 1 }, exit = { 10, 1, 1 }, needs = { "fly" } }
    joined:remove_portal(joined:add_portal(portal))
    joined:add_portal(portal)
    local profile = kipup.profile { abilities = { "fly", "open_doors" }, costs = { hazard = math.huge, mud = 2 } }
    local path = assert(joined:find_path({ 2, 0, 1 }, { 10, 9, 2 }, { profile = profile }))

    local kept = through_a_save { door = door, path = path, field = grid:flow_field { 4, 0, 1 } }
    local parts = kept.path.space.parts
    assert.is_true(kept.door.space == parts[1] and kept.field.space == parts[1] and kept.door.id == 2)
    assert.same({ core.pack_grid(grid) }, { core.pack_grid(parts[1]) })
    assert.same({ core.pack_voxels(voxels) }, { core.pack_voxels(parts[2]) })
    assert.same({ path.points, path.cost, profile }, { kept.path.points, kept.path.cost, kept.path.profile })
    assert.same({ "door", "portal" }, paths.links(kept.path))
    assert.is_true(kept.path:is_valid())
    assert.same(path.points, kept.path.space:find_path({ 2, 0, 1 }, { 10, 9, 2 }, { profile = profile }).points)
  end)
end)

describe("packed cells", function()
  local GRID, GRID_LAYOUT = "\1\0" .. "\2\0\1\0\0\0" .. "\1\0\16\2\251\0", { width = 3, depth = 1 }
  local VOXELS, VOXEL_LAYOUT = "\1\0" .. "\1\0\1\0\0\0\0\0\2\0\0\0\0\0", { width = 4, height = 1, depth = 1 }

  it("are read in their first version", function()
    local grid, voxels = core.unpack_grid(GRID, GRID_LAYOUT), core.unpack_voxels(VOXELS, VOXEL_LAYOUT)
    assert.same({ "wall", "floor", "mud", 3, 2.5 }, { grid:get(1, 0), grid:get(2, 0) })
    assert.same({ "free", "solid", "free" }, { voxels:get(0, 0, 0), voxels:get(2, 0, 0), voxels:get(3, 0, 0) })
  end)

  it("are refused if they are damaged", function()
    for _, bytes in ipairs { "", "\2\0", GRID:sub(1, -2), GRID:sub(1, 8), GRID .. GRID:sub(3) } do
      paths.refused("malformed", core.unpack_grid(bytes, GRID_LAYOUT))
    end
    for _, bytes in ipairs { VOXELS:sub(1, -3), (VOXELS:gsub("\2", "\4")), "\1\0\9" .. VOXELS:sub(4) } do
      paths.refused("malformed", core.unpack_voxels(bytes, VOXEL_LAYOUT))
    end
  end)
end)
