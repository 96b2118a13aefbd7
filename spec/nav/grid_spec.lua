local kipup = require "kipup"
local paths = require "spec.support.paths"

local vec3, between, refused = kipup.vec3, paths.between, paths.refused
local PERSON = kipup.profile()

local function raised(grid)
  local world = kipup.world()
  grid:raise_walls(world)
  return world
end

-- A wall at x = 10, with a door 1 m wide beside the way and one 3 m wide further off.
local function two_doors(options)
  options = options or {}
  options.width, options.depth = 21, 20
  local grid = kipup.grid(options)
  grid:fill(10, 0, 10, 19, "wall")
  grid:set(10, 4, "floor")
  grid:fill(10, 14, 10, 16, "floor")
  return grid
end

describe("a grid", function()
  it("never cuts between two walls that touch at a corner, and neither does the mover", function()
    local grid = paths.grid { "S#", "#G" }
    for _, method in ipairs { "fastest", "astar" } do
      refused("unreachable", between(grid, { 0, 0 }, { 1, 1 }, { method = method }))
    end
    assert.is_false(grid:is_clear(grid:center(0, 0), grid:center(1, 1)))
    refused("blocked", raised(grid):can_move(grid:center(0, 0), grid:center(1, 1)))
  end)

  it("goes round a single corner, by a way that the mover can walk", function()
    local grid = paths.grid { "S.", "#G" }
    local world = raised(grid)
    for _, method in ipairs { "fastest", "astar" } do
      local path = between(grid, { 0, 0 }, { 1, 1 }, { method = method, smooth = false, profile = PERSON })
      assert.equal(2, path.length)
      assert.same({ vec3(0.5, 0, 0.5), vec3(1.5, 0, 0.5), vec3(1.5, 0, 1.5) }, path.points)
      for index = 1, 2 do assert.is_true(world:can_move(path.points[index], path.points[index + 1])) end
    end
    assert.equal(2, between(grid, { 0, 0 }, { 1, 1 }).length)
  end)

  it("passes a corridor only if it is wider than the body and its margin, as the mover does", function()
    for cells = 1, 4 do
      local grid = kipup.grid { width = 30, depth = 12, cell = 0.5 }
      grid:fill(10, 0, 19, 11, "wall")
      grid:fill(10, 4, 19, 3 + cells, "floor")
      local world, middle = raised(grid), 2 + cells / 4
      local from, to = vec3(2, 0, middle), vec3(13, 0, middle)
      for spare, passes in pairs { [-0.1] = false, [0] = false, [0.008] = false, [0.014] = true } do
        local profile = kipup.profile { radius = (cells / 2 - spare) / 2, height = 2.5 }
        assert.equal(passes, grid:find_path(from, to, { profile = profile }) ~= nil)
        assert.equal(passes, world:can_move(from, to, { profile = profile }) ~= nil)
      end
    end
  end)

  it("sends a small body through the near door and a large one through the wide door", function()
    local grid, large = two_doors(), { profile = { radius = 1 } }
    assert.near(15.5, paths.crossing(between(grid, { 3, 4 }, { 17, 4 }, large), 10.5).z, 0.5)
    assert.equal(14, between(grid, { 3, 4 }, { 17, 4 }, { profile = { radius = 0.3 } }).length)
    grid:fill(10, 14, 10, 16, "wall")
    assert.matches("more than 2.01 m wide", refused("unreachable", between(grid, { 3, 4 }, { 17, 4 }, large)))
  end)

  it("gives the same routes at negative coordinates and 5 km out", function()
    local options = { profile = { radius = 1 } }
    local home = between(two_doors(), { 3, 2 }, { 17, 6 }, options)
    for _, origin in ipairs { vec3(-300, -7, -41), vec3(5000, 20, 5000) } do
      local moved = between(two_doors { origin = origin }, { 3, 2 }, { 17, 6 }, options)
      assert.equal(#home, #moved)
      for index, point in ipairs(moved.points) do assert.near(0, point:distance(origin + home.points[index]), 1e-3) end
    end
  end)

  it("goes straight to a goal in plain sight, and cell by cell when asked", function()
    local grid = kipup.grid { width = 40, depth = 40 }
    assert.same({ vec3(1.25, 0, 2), vec3(31.25, 0, 18) }, grid:find_path({ 1.25, 5, 2 }, { 31.25, 0, 18 }).points)
    local path = between(grid, { 0, 0 }, { 30, 7 }, { smooth = false })
    assert.equal(31, #path)
    assert.near(23 + 7 * math.sqrt(2), path.length, 1e-9)
    assert.equal(1, #between(grid, { 3, 3 }, { 3, 3 }))
  end)

  it("pulls a path taut round a corner that its cell-to-cell moves never touch", function()
    local grid = kipup.grid { width = 100, depth = 60 }
    grid:fill(50, 0, 99, 9, "wall")
    grid:fill(30, 0, 49, 29, "wall")
    grid:fill(20, 0, 29, 24, "wall")
    local corners = { grid:center(0, 0), vec3(20, 0, 25), vec3(30, 0, 30), vec3(50, 0, 30), grid:center(99, 12) }
    local taut = 0
    for index = 2, #corners do taut = taut + corners[index]:distance(corners[index - 1]) end
    for _, method in ipairs { "fastest", "astar" } do
      assert.near(taut * 1.005, between(grid, { 0, 0 }, { 99, 12 }, { method = method }).length, taut * 0.005)
      assert.near(taut * 1.005, between(grid, { 99, 12 }, { 0, 0 }, { method = method }).length, taut * 0.005)
    end
  end)

  it("refuses a sealed island with no search, and gives a partial path only on request", function()
    local grid = paths.grid { ".......", "...###.", "...#.#.", "...###." }
    refused("unreachable", grid:search(grid:center(0, 2), grid:center(4, 2)):advance(1))
    local path = between(grid, { 0, 2 }, { 4, 2 }, { partial = true })
    assert.is_true(path.partial)
    assert.equal(2, path.points[#path]:distance(grid:center(4, 2)))
    assert.is_false(between(grid, { 0, 2 }, { 6, 2 }, { partial = true }).partial)
  end)

  it("moves an end that hugs a wall, but not one inside it or outside the grid", function()
    local grid, options = paths.grid { "....#.", "....#." }, { profile = PERSON }
    local path = grid:find_path({ 0.1, 0, 0.1 }, { 3.9, 0, 1.2 }, options)
    assert.near(0, path.points[1]:distance { 0.355, 0, 0.355 }, 2e-3)
    assert.near(0, path.points[#path]:distance { 3.645, 0, 1.2 }, 2e-3)
    assert.matches("at the goal", refused("unreachable", between(grid, { 0, 0 }, { 4, 0 }, options)))
    assert.matches("at the start", refused("unreachable", grid:find_path({ -5, 0, 0 }, { 1, 0, 1 })))
    assert.truthy(grid:find_path({ -5, 0, 0 }, { 1, 0, 1 }, { snap = 6 }))
    assert.near(0, grid:nearest({ 4.2, 0, 1 }, options):distance { 3.645, 0, 1 }, 2e-3)
    refused("no_room", grid:nearest({ 4.2, 0, 1 }, { profile = PERSON, within = 0.5 }))
    refused("no_room", grid:nearest({ 1, 0, 1 }, { profile = { radius = 1000 } }))
  end)

  it("weighs cells and areas by the profile", function()
    local grid = paths.grid { ".SSS.", ".###.", "....." }
    local function cost(costs) return between(grid, { 0, 0 }, { 4, 0 }, { profile = { costs = costs } }).cost end
    assert.equal(4, cost {})
    assert.equal(7, cost { mud = 2 })
    assert.equal(8, cost { mud = 3 })
    assert.equal(8, cost { mud = math.huge })
    assert.equal(2.5, cost { mud = 0.5 })
    grid:set(2, 0, { weight = 4 })
    assert.equal(7, cost {})
    assert.same({ "floor", "mud", 4, math.huge }, { grid:get(2, 0) })
  end)

  it("charges nothing for water that a wide body only passes close to", function()
    local grid = paths.grid { "W.....", "......", "......", ".....2" }
    local path = grid:find_path({ 1.4, 0, 1.45 }, { 3, 0, 2 }, { profile = { radius = 0.55 } })
    assert.near(path.length, path.cost, 1e-9)
  end)

  it("keeps water for swimmers, pits for fliers and low cells for the short", function()
    local function crosses(letter, profile, headroom)
      local grid = paths.grid("." .. letter .. ".")
      grid:set(1, 0, { headroom = headroom })
      return between(grid, { 0, 0 }, { 2, 0 }, { profile = profile }) ~= nil
    end
    assert.same({ false, true }, { crosses("W", {}), crosses("W", { abilities = { "swim" } }) })
    assert.same({ false, true }, { crosses("_", { abilities = { "swim" } }), crosses("_", { abilities = { "fly" } }) })
    assert.same({ false, true }, { crosses(".", {}, 1.81), crosses(".", {}, 1.82) })
  end)

  it("raises walls and a floor that match its cells", function()
    local grid = paths.grid({ "##..#", "#._.#", "..###" }, { cell = 2, origin = { -3, 1, 4 } })
    local world = raised(grid)
    for z = 0, 2 do
      for x = 0, 4 do
        local hit = world:raycast(grid:center(x, z) + vec3(0, 9, 0), { 0, -1, 0 }, 20)
        assert.equal(({ wall = 4, floor = 1 })[grid:get(x, z)], hit and math.floor(hit.point.y + 0.5))
        assert.same({ x, z }, { grid:cell_at(grid:center(x, z)) })
      end
    end
    refused("outside", grid:cell_at { 8, 0, 5 })
  end)

  it("serves more profiles than it keeps tables for, while a search is under way", function()
    local grid = kipup.grid { width = 90, depth = 90 }
    grid:fill(40, 0, 40, 60, "wall")
    local whole = between(grid, { 20, 20 }, { 70, 20 }, { cache = "off" })
    local _, path = paths.finish(grid:search(grid:center(20, 20), grid:center(70, 20)), 1, function()
      for size = 1, 40 do grid:is_clear(kipup.zero, kipup.zero, { profile = { radius = size / 2 } }) end
    end)
    assert.same(whole.points, path.points)
  end)
end)

describe("a flow field", function()
  it("points along the way, and follows the grid and its goal as they change", function()
    local grid = two_doors()
    local field, start = grid:flow_field(grid:center(17, 4), { profile = PERSON }), grid:center(3, 4)
    assert.same({ vec3(1, 0, 0), 14 }, { field:direction(start), (field:distance(start)) })
    assert.equal(kipup.zero, field:direction(field.goal))
    grid:set(10, 4, "wall")
    assert.near(between(grid, { 3, 4 }, { 17, 4 }, { smooth = false }).length, field:distance(start), 1e-4)
    grid:fill(10, 14, 10, 16, "wall")
    refused("unreachable", field:direction(start))
    field.goal = grid:center(3, 1)
    assert.equal(field.goal, field:target(start))
  end)
end)

describe("a wrong call on a grid", function()
  local grid = kipup.grid { width = 3, depth = 2 }
  local cases = {
    ["cell %(3, 0%) is outside %(0, 0%) to %(2, 1%)"] = function() grid:center(3, 0) end,
    ["x must be a whole number"] = function() grid:center(0.5, 0) end,
    ["Grid:find_path: to"] = function() grid:find_path({ 0, 0, 0 }, { 0 / 0, 0, 0 }) end,
    ['did you mean "smooth"'] = function() grid:find_path(kipup.zero, kipup.zero, { smoth = true }) end,
    ["profile must be a Profile"] = function() grid:find_path(kipup.zero, kipup.zero, { profile = 1 }) end,
    ["weight must be from 1 to 255"] = function() grid:set(0, 0, { weight = 0 }) end,
    ["must not be past the second"] = function() grid:fill(2, 0, 1, 0, "wall") end,
    ["cell %(3, 1%) is outside"] = function() grid:paste(1, 0, grid) end,
    ["the space must be a grid"] = function() grid.find_path({}, kipup.zero, kipup.zero) end,
    ["kipup.grid: width must be a whole number from 1 to 4096"] = function() kipup.grid { width = 1e9, depth = 1 } end,
    ["either rows, or a width and a depth"] = function() kipup.grid {} end,
    ["kipup.grid: a cell of 0.01 m is too small so far"] = function()
      kipup.grid { rows = ".", cell = 0.01, origin = { 9e5, 0, 0 } }
    end,
    ["budget must be at least 1"] = function() grid:search(kipup.zero, kipup.zero):advance(0) end,
    ["index must be from 1 to 2"] = function() between(grid, { 0, 0 }, { 1, 0 }):point(3) end,
  }
  it("is named in its error", function()
    for message, call in pairs(cases) do assert.error_matches(call, message) end
  end)
end)

describe("an obstacle high over a grid", function()
  it("blocks only the bodies that reach it, wherever it moves", function()
    local grid = kipup.grid { width = 9, depth = 3 }
    local function passes(height, abilities)
      return between(grid, { 1, 1 }, { 7, 1 }, { profile = { height = height, abilities = abilities } }) ~= nil
    end
    assert.is_true(passes(3))
    local shutter = grid:add_obstacle { position = { 4.5, 3, 1.5 }, size = { 0.2, 1, 3 }, door = true }
    assert.same({ true, true, false, false }, { passes(1.8), passes(2.45), passes(2.5), passes(3) })
    assert.is_true(passes(3, { "open_doors" }))
    shutter.position = { 4.5, 4, 1.5 }
    assert.same({ true, false }, { passes(3), passes(3.5) })
    shutter.open = true
    assert.is_true(passes(3.5))
  end)
end)
