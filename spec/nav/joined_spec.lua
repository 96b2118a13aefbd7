local kipup = require "kipup"
local paths = require "spec.support.paths"

local vec3, refused = kipup.vec3, paths.refused
local PERSON, FLIER = { profile = {} }, { profile = { abilities = { "fly" } } }

describe("a joined space", function()
  local yard, hall, sky, joined, gate
  local from, to, aloft = vec3(2, 0, 2.5), vec3(18, 0, 2.5), vec3(25.5, 1.5, 2.5)

  local function add_gate(z, options)
    options = options or {}
    options.from, options.to, options.entry, options.exit = yard, hall, { 9.5, 0, z }, { 10.5, 0, z }
    return joined:add_portal(options)
  end

  before_each(function()
    yard = kipup.grid { width = 10, depth = 10 }
    hall = kipup.grid { width = 40, depth = 40, cell = 0.25, origin = { 10, 0, 0 } }
    sky = kipup.voxels { width = 10, height = 6, depth = 10, origin = { 20, 0, 0 } }
    joined = kipup.join_spaces { yard, hall, sky }
    gate = add_gate(2.5, { width = 1, height = 2 })
    joined:add_portal { from = hall, to = sky, entry = { 19.5, 0, 2.5 }, exit = { 20.5, 1.5, 2.5 } }
  end)

  it("crosses resolutions and kinds in one query", function()
    local path = joined:find_path(from, aloft, FLIER)
    assert.near(17.5 + math.sqrt(1 + 1.5 ^ 2) + 5, path.length, 1e-5)
    assert.same({ "portal", "portal" }, paths.links(path))
    assert.same({ "portal", gate }, { path:link(2) })
    assert.is_true(path:part(1) == yard and path:part(3) == hall and path:part(#path) == sky)
    assert.same({ false, true }, { path:is_afloat(1), path:is_afloat(#path) })
    assert.near(path.length, joined:find_path(aloft, from, FLIER).length, 1e-5)
    local _, spread = paths.finish(joined:search(from, aloft, { profile = FLIER.profile, cache = "off" }), 1)
    assert.same(path.points, spread.points)
  end)

  it("keeps a walker out of the air, and stops it short only on request", function()
    refused("unreachable", joined:find_path(from, aloft, PERSON))
    local path = joined:find_path(from, aloft, { profile = {}, partial = true })
    assert.is_true(path.partial and path.points[#path].x > 19.4)
  end)

  it("takes the cheapest portal that the body fits and may use", function()
    add_gate(7.5)
    local function gate_of(profile) return paths.crossing(joined:find_path(from, to, { profile = profile }), 10).z end
    assert.same({ 2.5, 7.5, 7.5 }, { gate_of {}, gate_of { radius = 0.495 }, gate_of { height = 2 } })
    joined:remove_portal(gate)
    add_gate(3.5, { needs = { "jump" } })
    add_gate(1.5, { cost = 10 })
    assert.same({ 3.5, 7.5 }, { gate_of { abilities = { "jump" } }, gate_of {} })
    yard:fill(5, 3, 5, 9, "wall")
    yard:fill(5, 5, 9, 5, "wall")
    assert.equal(1.5, gate_of {})
  end)

  it("leaves a part and comes back when that is the only way", function()
    add_gate(7.5)
    yard:fill(0, 5, 9, 5, "wall")
    assert.same({ "portal", "portal" }, paths.links(joined:find_path(from, { 2, 0, 8 }, PERSON)))
  end)

  it("goes one way through a one-way portal", function()
    joined:remove_portal(gate)
    add_gate(2.5, { one_way = true })
    assert.equal(16, joined:find_path(from, to, PERSON).length)
    refused("unreachable", joined:find_path(to, from, PERSON))
  end)

  it("does not use a portal into a region that is too low", function()
    hall:fill(0, 0, 3, 39, { headroom = 1.5 })
    joined:renew_portal(gate)
    refused("unreachable", joined:find_path(from, to, PERSON))
    assert.equal(16, joined:find_path(from, to, { profile = { height = 1.2 } }).length)

    sky:fill(0, 1, 0, 1, 5, 9, "solid")
    joined:renew_portal(2)
    refused("unreachable", joined:find_path(to, aloft, FLIER))
  end)

  it("does not use a portal after an edit beside it, until it is renewed", function()
    local path = joined:find_path(from, to, PERSON)
    yard:set(0, 9, "wall")
    assert.is_true(path:is_valid() and not joined:portal(gate).stale)
    yard:set(9, 3, "wall")
    assert.is_true(joined:portal(gate).stale)
    assert.same({ false, 2 }, { path:is_valid() })
    assert.matches("portal 1 is stale", refused("unreachable", joined:find_path(from, to, PERSON)))
    joined:renew_portal(gate)
    assert.is_true(path:is_valid())
  end)

  it("passes on that a part is not loaded, also to a search under way", function()
    local search = joined:search(from, to, { profile = {}, method = "astar" })
    for _ = 1, 15 do assert.is_false(search:advance(1)) end
    hall:fill(20, 0, 20, 39, "unloaded")
    refused("unloaded", select(2, paths.finish(search, 1)))
  end)

  it("puts an obstacle in every part, and leaves doors to the parts", function()
    local crate = joined:add_obstacle { position = { 10, 1, 2.5 }, radius = 1.5 }
    refused("unreachable", joined:find_path(from, to, PERSON))
    assert.is_false(hall:is_clear({ 11, 0, 2.5 }, to))
    assert.same({}, hall:obstacles())
    crate:destroy()
    local door = { position = { 14, 1, 5 }, size = { 0.1, 2, 10 }, door = true }
    assert.error_matches(function() joined:add_obstacle(door) end, "add a door to the part")
    hall:add_obstacle(door)
    local path = joined:find_path(from, to, { profile = { abilities = { "open_doors" } } })
    assert.same({ "portal", "door" }, paths.links(path))
  end)

  it("names what is wrong with its parts and portals", function()
    assert.error_matches(function() kipup.join_spaces {} end, "from 1 to 256 parts")
    assert.error_matches(function() kipup.join_spaces { yard, yard } end, "twice")
    assert.error_matches(function() kipup.join_spaces { joined } end, "cannot be a joined space")
    local astray = { from = yard, to = joined, entry = from }
    assert.error_matches(function() joined:add_portal(astray) end, "to must be one of")
    assert.error_matches(function() joined:renew_portal(9) end, "no portal 9")
  end)
end)

describe("a portal from a navmesh", function()
  local navmesh

  setup(function()
    local world = kipup.world()
    world:add_body { shape = kipup.box { size = { 10, 1, 6 } }, position = { 5, -0.5, 3 } }
    navmesh = world:bake_navmesh { profile = kipup.profile {} }
  end)

  local function joined_to(part, exit)
    local joined = kipup.join_spaces { navmesh, part }
    return joined, joined:add_portal { from = navmesh, to = part, entry = { 9.5, 0, 3 }, exit = exit }
  end

  it("is not used into a grid that is too low for the body, or when it is stale", function()
    local grid = kipup.grid { width = 6, depth = 6, origin = { 10, 0, 0 } }
    grid:fill(0, 0, 1, 5, { headroom = 1.5 })
    local joined, short = joined_to(grid, { 10.5, 0, 3 }), { profile = { height = 1.2 } }
    refused("unreachable", joined:find_path({ 1, 0, 3 }, { 15, 0, 3 }))
    assert.near(14, joined:find_path({ 1, 0, 3 }, { 15, 0, 3 }, short).length, 0.01)
    grid:fill(0, 0, 1, 5, { headroom = 3 })
    assert.matches("stale", refused("unreachable", joined:find_path({ 1, 0, 3 }, { 15, 0, 3 }, short)))
  end)

  it("is not used into voxels that are too low for the body, or when it is stale", function()
    local voxels = kipup.voxels { width = 12, height = 8, depth = 12, cell = 0.5, origin = { 10, 0, 0 } }
    voxels:fill(0, 3, 0, 3, 7, 11, "solid")
    local joined, portal = joined_to(voxels, { 10.75, 0.75, 3 })
    local function find(height)
      return joined:find_path({ 1, 0, 3 }, { 15, 2, 3 }, { profile = { height = height, abilities = { "fly" } } })
    end
    refused("unreachable", find(1.8))
    assert.same({ "portal" }, paths.links(find(1.2)))
    voxels:fill(0, 3, 0, 3, 7, 11, "free")
    assert.matches("stale", refused("unreachable", find(1.2)))
    joined:renew_portal(portal)
    assert.same({ "portal" }, paths.links(find(1.8)))
  end)

  it("is not used by a body larger than the navmesh serves, which keeps to the other parts", function()
    local joined = joined_to(kipup.grid { width = 6, depth = 6, origin = { 10, 0, 0 } }, { 11, 0, 3 })
    local large = { profile = { radius = 0.6 } }
    refused("unreachable", joined:find_path({ 15, 0, 3 }, { 1, 0, 3 }, large))
    assert.equal(3, joined:find_path({ 15, 0, 3 }, { 12, 0, 3 }, large).length)
  end)
end)
