local kipup = require "kipup"
local check = require "kipup.check"

local function raises(message, action)
  local ok, raised = pcall(action)
  assert.is_false(ok)
  assert.matches("misuse_spec%.lua:%d+: ", raised)
  assert.equal(message, raised:match(":%d+: (.*)"))
end

describe("misuse", function()
  it("names the function, the argument and the value", function()
    raises("kipup.vec3: y must be a finite number, got nan", function() kipup.vec3(1, 0 / 0, 3) end)
    raises('kipup.vec3: x must be a finite number, got "1"', function() kipup.vec3("1", 2, 3) end)
    raises("kipup.vec3: z must be a finite number, got nil", function() kipup.vec3(1, 2) end)
    raises("vec3:dot: the other vector.z must be a finite number, got nil", function() kipup.up:dot { 1, 2 } end)
    raises("kipup.quat.look: forward must be a vec3 or { x, y, z }, got a quat", function()
      kipup.quat.look(kipup.quat.identity)
    end)
    raises("kipup.world: hz must be from 1 to 1000, got 0", function() kipup.world { hz = 0 } end)
  end)

  it("never makes a vector that is not finite", function()
    raises("vec3 operator: division by zero", function() return kipup.up / 0 end)
    raises("vec3 operator: the result is not finite: (0.0, inf, 0.0)", function() return kipup.up * 1e30 * 1e30 end)
  end)

  it("offers the nearest option or field", function()
    raises('kipup.world: unknown option "sead" (did you mean "seed"?)', function() kipup.world { sead = 1 } end)
    raises('vec3.lenght: there is no such field (did you mean "length"?)', function() kipup.up:lenght() end)
    raises('f: unknown option "rat" (did you mean "rate"?)', function()
      check.options("f", { rat = 1 }, { rate = check.positive })
    end)
    raises("f: rate must be a finite number above 0, got 0", function()
      check.options("f", { rate = 0 }, { rate = check.positive })
    end)
  end)

  it("reads options through a read-only view, and checks them too", function()
    local function view(values)
      return setmetatable({}, { __index = values, __pairs = function() return next, values end })
    end
    assert.equal(30, kipup.world(view { hz = 30 }).hz)
    raises('kipup.world: unknown option "hzz" (did you mean "hz"?)', function() kipup.world(view { hzz = 30 }) end)
  end)

  it("keeps values and the clock read-only", function()
    raises("vec3.x: it is read-only", function() kipup.up.x = 1 end)
    raises("kipup: world.tick is read-only", function() kipup.world().tick = 1 end)
  end)

  it("refuses a closed world", function()
    local world = kipup.world()
    world:close()
    world:close()
    assert.is_true(world.closed)
    raises("World:hash: the world is closed", function() world:hash() end)
  end)
end)
