local kipup = require "kipup"
local Folder = require "spec.support.folder"
local data = require "spec.support.data"

local BALL = kipup.sphere { radius = 1 }
local FAR = { { -9e5, -9e5, -9e5 }, { 9e5, 9e5, 9e5 } }

local function repeated(value, count)
  local list = {}
  for index = 1, count do list[index] = value end
  return list
end

-- A list that claims a length. Reading it to that length would never end.
local function endless(value)
  return setmetatable({}, { __index = function() return value end, __len = function() return 1 << 40 end })
end

local function assert_refused(limit, call, ...)
  local worked, result, _, detail = pcall(call, ...)
  assert.matches(limit, tostring(worked and detail or result))
end

describe("a size past its limit", function()
  it("is refused, with the limit, before any work on it", function()
    local world <close> = kipup.world()
    world:add_body { shape = kipup.box { size = { 1e6, 1, 1e6 } } }
    assert_refused("1000", kipup.world, { hz = 1001 })
    assert_refused("64", kipup.world, { threads = 65 })
    assert_refused("100000", kipup.hits, 100001)
    assert_refused("100000", kipup.hull, { points = endless { 0, 0, 0 } })
    assert_refused("8000000", kipup.mesh, { vertices = { { 0, 0, 0 } }, triangles = endless { 1, 1, 1 } })
    assert_refused("4097", kipup.height_field, { heights = repeated(0, 2 * 4098), columns = 4098 })
    assert_refused("4096", kipup.compound, repeated({ shape = BALL }, 4097))
    assert_refused("4096", kipup.grid, { width = 4097, depth = 1 })
    assert_refused("1024", kipup.voxels, { width = 1, height = 1025, depth = 1 })
    assert_refused("256", kipup.join_spaces, repeated(kipup.grid { rows = "." }, 257))
    assert_refused("4096", world.bake_grid, world, { region = FAR })
    assert_refused("2048", world.bake_voxels, world, { region = FAR })
    assert_refused("262144", world.bake_navmesh, world)
    assert_refused("16", world.bake_navmesh, world, { profiles = repeated({}, 17) })
    assert_refused("10000", world.filter, world, { ignore = repeated(world:bodies()[1], 10001) })
    assert_refused("255", world.add_body, world, { shape = BALL, name = ("a"):rep(256) })
    assert_refused("512", kipup.skeleton, repeated({ name = "a" }, 513))
  end)

  it("is refused in a file, unread", function()
    local folder, world = Folder.new(), kipup.world()
    finally(function() folder:remove() end)
    folder:shell "truncate --size 1025M big.obj"
    local path = folder:path "big.obj"
    assert_refused("16 MB", world.load, world, path)
    assert_refused("64 MB", kipup.load_grid, path)
    assert_refused("256 MB", kipup.load_voxels, path)
    assert_refused("512 MB", kipup.load_mesh, path)
    for _, name in ipairs { "load_navmesh", "restore", "replay" } do assert_refused("1024 MB", kipup[name], path) end
  end)

  it("is refused in an OBJ file before its faces are cut into triangles #slow", function()
    if not data.full then return pending "it takes seconds, so it needs KIPUP_FULL=1" end
    local folder = Folder.new { ["fan.obj"] = "v 0 0 0\nf" .. (" 1"):rep(8000003) }
    finally(function() folder:remove() end)
    assert_refused("line 2: it is over the limit of 8000000 triangles", kipup.load_mesh, folder:path "fan.obj")
  end)
end)
