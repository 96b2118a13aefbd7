local kipup = require "kipup"
local navmeshes = require "spec.support.navmeshes"
local scenery = require "spec.support.scenery"

local assert_fails = navmeshes.assert_fails

local BELOW = { 3, 0, 0 }

-- A terrace whose edge runs along x = 0, and a place on it.
local function terrace(height)
  local stage = scenery.stage { floor = false }
  stage:block({ -6, -1, -3 }, { 6, 0, 3 })
  stage:block({ -6, 0, -3 }, { 0, height, 3 })
  return stage, { -3, height, 0 }
end

describe("a ledge too high to step up", function()
  it("is walked down, and never up", function()
    local stage, above = terrace(0.7)
    local navmesh = stage.world:bake_navmesh()
    local path = navmeshes.assert_walks(stage, navmesh, above, BELOW)
    assert.near(0.7, navmeshes.fall_along(path), 1e-3)
    assert.is_true(path:check(stage.world))
    assert_fails("unreachable", navmesh:search(BELOW, above):advance(1))
    assert.is_false(navmesh:is_clear(above, BELOW))
    assert.equal(2, navmesh:stats().islands)
  end)

  it("is no higher than half the body, or than `drop`", function()
    local cases = { { 0.89, true }, { 0.95, false }, { 1.9, true, 2 }, { 0.7, false, 0.6 }, { 0.4, false, 0 } }
    for _, case in ipairs(cases) do
      local stage, above = terrace(case[1])
      assert.equal(case[2], stage.world:bake_navmesh { drop = case[3] }:find_path(above, BELOW) ~= nil)
    end
    assert.error_matches(function() kipup.world():bake_navmesh { drop = -1 } end, "drop must be 0 or more")
  end)

  it("is not left through a rail, under a beam, or over a pit", function()
    for _, hindrance in ipairs {
      function(stage) stage:block({ -0.02, 1.5, -3 }, { 0, 1.52, 3 }) end,
      function(stage) stage:block({ 0.5, 2, -3 }, { 0.52, 2.1, 3 }) end,
      function(stage) stage:block({ 0.6, 0, -3 }, { 0.62, 2, 3 }) end,
    } do
      local stage, above = terrace(0.7)
      hindrance(stage)
      assert_fails("unreachable", stage.world:bake_navmesh():find_path(above, BELOW))
    end
    local stage = scenery.stage { floor = false }
    stage:block({ -6, -1, -3 }, { 0, 0.7, 3 })
    stage:block({ 0.8, -1, -3 }, { 6, 0, 3 })
    assert_fails("unreachable", stage.world:bake_navmesh():find_path({ -3, 0.7, 0 }, BELOW))
  end)

  it("is shut by an obstacle that stands on its very edge", function()
    local stage, above = terrace(0.7)
    local navmesh = stage.world:bake_navmesh()
    local path = navmesh:find_path(above, BELOW)
    local fence = navmesh:add_obstacle { position = { 0.03, 1, 0 }, size = { 0.01, 2, 6 } }
    assert.is_false(path:is_valid())
    assert_fails("unreachable", navmesh:find_path(above, BELOW))
    fence.open = true
    assert.is_true(path:is_valid())
  end)

  it("may lead into another tile, which may not be loaded", function()
    local stage, above = terrace(0.7)
    local navmesh = stage.world:bake_navmesh { tile = 6.4 }
    navmesh:unload { BELOW, BELOW }
    navmesh:unload { { 3, 0, 1 }, { 3, 0, 1 } }
    assert_fails("unloaded", navmesh:find_path(above, BELOW))
  end)

  it("is crossed by walk_to", function()
    local stage, above = terrace(0.85)
    local Walker = kipup.behaviour("Walker", { profile = kipup.profile {}, start = "walk" })
    Walker:state("walk", function(self)
      self.memory.arrived = self:walk_to(BELOW)
      self:wait(60)
    end)
    local actor = stage.world:spawn(Walker, { position = above, space = stage.world:bake_navmesh() })
    stage.world:run(6)
    assert.is_true(actor.memory.arrived)
    assert.near(0, actor.position:distance(BELOW), 0.2)
  end)
end)
