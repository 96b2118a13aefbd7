local kipup = require "kipup"
local testing = require "kipup.testing"

-- A courier crosses a pit by one link, from a platform at y = 0 to one at another height.
local GAME = [[
local kipup = require "kipup"
local profile = kipup.profile { abilities = { "jump", "climb" } }
local Courier = kipup.behaviour("Courier", { profile = profile })
Courier:state("deliver", function(self)
  while true do
    self:wait(self.memory.pause)
    assert(self:walk_to(self.memory.goal, { speed = 5 }))
    self.memory.code = "old"
  end
end)
return function(world, kind, gap, rise, pause)
  world:add_body { shape = kipup.box { size = { 3, 4, 2 } }, position = { -1.5, -2, 0 } }
  world:add_body { shape = kipup.box { size = { 3, 4, 2 } }, position = { gap + 1.5, rise - 2, 0 } }
  world.space = world:bake_navmesh { profile = profile }
  if kind ~= "drop" then world.space:add_link { kind = kind, from = { -0.5, 0, 0 }, to = { gap + 0.5, rise, 0 } } end
  local memory = { goal = kipup.vec3(gap + 2, rise, 0), pause = pause }
  world:spawn(Courier, { position = { -1, 0, 0 }, memory = memory })
end
]]

describe("a walker on a link", function()
  local file = os.tmpname()
  setup(function()
    local handle <close> = assert(io.open(file, "w"))
    handle:write(GAME)
  end)
  teardown(function() os.remove(file) end)

  local function scene(case, code)
    return {
      file = file,
      setup = function(world, build) build(world, table.unpack(case)) end,
      seconds = 1.6,
      stride = 5,
      settle = 3,
      edit = code == "new" and { '"old"', '"new"' } or nil,
      check = function(world)
        local courier = world:actor()
        assert.near(courier.memory.goal, courier, 0.05)
        assert.is_false(courier.character.flying)
        assert.equal(code, courier.memory.code)
      end,
    }
  end

  for _, case in ipairs {
    { "jump", 3, 0, 0 }, { "jump", 2, 1, 0.4 }, { "ladder", 0, 3, 0 }, { "ladder", 0, -3, 0.4 }, { "drop", 0, -0.8, 0 },
  } do
    local name = ("%s of %g m to %g m higher, in a state that first waits %g s"):format(table.unpack(case))
    it("is saved at any moment of a " .. name, function() testing.save_on_each_tick(scene(case, "old")) end)
    it("takes new code at any moment of a " .. name, function() testing.reload_on_each_tick(scene(case, "new")) end)
  end

  it("comes back from a save on a ladder with the same hash, and drops if the script was the game's own", function()
    local world, path = testing.world(), os.tmpname()
    finally(function() os.remove(path) end)
    world:load(file)(world, "ladder", 0, 3, math.huge)
    local courier, own = world:actor(), { ladder = require("kipup.walking.links").ladder }
    courier:task(courier.walk_to, courier.memory.goal, { links = own })
    assert(world:run_until(function() return courier.position.y > 1.5 end, 5))
    assert(world:save(path))
    local restored = assert(kipup.restore(path, { scripts = { file }, on_error = "raise" }))
    assert.equal(world:hash(), restored:hash())
    restored:run(1)
    assert.near(0, restored:actor().position.y, 0.02)
  end)

  it("ends its crossing through a save and a reload on every tick", function()
    local world = testing.world()
    world:load(file)(world, "jump", 3, 0, 0)
    assert(world:run_until(function() return world:actor().position.x > 0 end, 2))
    local path = os.tmpname()
    finally(function() os.remove(path) end)
    for _ = 1, 45 do
      assert(world:reload(file))
      assert(world:save(path))
      world = assert(kipup.restore(path, { scripts = { file }, on_error = "raise" }))
      world:step()
    end
    world:run(1)
    assert.near({ 5, 0, 0 }, world:actor(), 0.05)
  end)
end)
