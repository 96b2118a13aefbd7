local kipup = require "kipup"

describe("a task", function()
  local world, log
  local function note(text) log[#log + 1] = text .. "@" .. world.tick end
  local function closer(text) return setmetatable({}, { __close = function() note(text) end }) end

  before_each(function() world, log = kipup.world(), {} end)

  it("waits ceil(seconds x hz) ticks, and at least one", function()
    world:task(function()
      for _, seconds in ipairs { 0.3, 0.301, 0, 1 } do
        world:wait(seconds)
        note(seconds)
      end
      world:wait()
      note "tick"
    end)
    world:run(2)
    assert.same({ "0.3@18", "0.301@37", "0@38", "1@98", "tick@99" }, log)
  end)

  it("runs in the order of starting, however it waited", function()
    local random = kipup.world { seed = 5 }
    for index = 1, 50 do
      world:task(function()
        while true do
          log[#log + 1] = world.tick * 100 + index
          world:wait(random:random(0, 5) / 60)
        end
      end)
    end
    world:step(60)
    assert.is_true(#log > 1000)
    for index = 2, #log do
      assert.is_true(log[index - 1] < log[index])
    end
  end)

  it("first runs in the tick that started it, after its starter", function()
    world:task(function()
      world:task(function(owner, text) note(owner == world and text) end, "child")
      note "parent"
    end)
    world:step()
    assert.same({ "parent@0", "child@0" }, log)
  end)

  it("cannot hang a tick by starting tasks for ever", function()
    local count = 0
    local function again()
      count = count + 1
      world:task(again)
    end
    world:task(again)
    world:step(2)
    assert.equal(128, count)
  end)

  it("can be delayed", function()
    world:delay(0.5, function(_, text) note(text) end, "late")
    world:delay(0.25, function() note "never" end):cancel()
    world:run(1)
    assert.same({ "late@30" }, log)
  end)

  it("runs its <close> variables when cancelled, also by itself", function()
    local other = world:task(function()
      local _ <close> = closer "other"
      world:wait(10)
    end)
    local own
    own = world:task(function()
      local _ <close> = closer "own"
      own:cancel()
      note "still going"
      world:wait()
      note "never"
    end)
    world:step(3)
    other:cancel()
    world:run(11)
    assert.same({ "still going@0", "own@0", "other@3" }, log)
    assert.equal("cancelled", other.status)
  end)

  it("is joined for its results, its cancelling or a time-out", function()
    local results = {}
    local sum = world:delay(0.1, function() return 1, 2 end)
    local endless = world:task(function() world:wait(math.huge) end)
    world:task(function()
      results[1] = { sum:join() }
      note "joined"
      results[2] = select(2, endless:join(0.1))
      world:delay(0.1, function() endless:cancel() end)
      results[3] = select(2, endless:join())
    end)
    world:run(1)
    assert.same({ { true, 1, 2 }, "timeout", "cancelled" }, results)
    assert.same({ "joined@6" }, log)
  end)

  it("races: the first to return wins, and the others run no further", function()
    local outcome
    world:task(function()
      outcome = { world:race(function()
        world:wait(0.1)
        return "quick"
      end, function()
        local _ <close> = closer "loser closed"
        world:wait(0.1)
        note "loser ran"
      end) }
      note "over"
    end)
    world:run(1)
    assert.same({ 1, "quick" }, outcome)
    assert.same({ "loser closed@6", "over@6" }, log)
  end)

  it("waits for all, and takes its branches with it when cancelled", function()
    local function after(seconds)
      return function()
        local _ <close> = closer(seconds)
        world:wait(seconds)
        return seconds
      end
    end
    local both = world:task(function() return world:all(after(0.2), after(0.1)) end)
    local cut = world:task(function() world:all(after(5), after(6)) end)
    world:run(1)
    cut:cancel()
    assert.same({ true, { 0.2, 0.1 } }, { both:join() })
    assert.same({ "0.1@6", "0.2@12", "6@60", "5@60" }, log)
  end)

  it("times out", function()
    local task = world:task(function()
      local _, code = world:timeout(0.5, world.wait, 1)
      note(code)
      note(select(2, world:wait_until(function() return false end, 0.5)))
      return world:timeout(1, function() return "in time" end)
    end)
    world:run(2)
    assert.same({ "timeout@30", "timeout@60" }, log)
    assert.same({ true, true, "in time" }, { task:join() })
  end)

  it("tweens numbers, vectors and rotations, and ends exactly on the goal", function()
    local quarter = kipup.quat.axis_angle({ 0, 1, 0 }, math.pi / 2)
    local door = { open = 0, at = kipup.vec3(0, 0, 0), turn = kipup.quat.axis_angle({ 0, 1, 0 }, 0) }
    local goals = { open = 0.7, at = { 4, 0, 0 }, turn = quarter }
    local task = world:task(world.tween, door, goals, { time = 1, ease = "in" })
    world:step(30)
    assert.near(0.7 / 4, door.open, 1e-9)
    assert.near(1, door.at.x, 1e-6)
    assert.near(math.cos(math.pi / 8), -(door.turn * kipup.forward).z, 1e-5)
    world:step(31)
    assert.same({ 0.7, 4, "done" }, { door.open, door.at.x, task.status })
    assert.equal(quarter, door.turn)
  end)

  it("reports an error with its line, its traceback and the place that started it", function()
    local failure
    world = kipup.world { on_error = function(reported) failure = reported end }
    local line = debug.getinfo(1, "l").currentline
    local function inner() error "boom" end
    local task = world:task(function() inner() end)
    world:step()
    assert.same({ "failed", line + 1 }, { task.status, failure.line })
    assert.matches("upvalue 'inner'", failure.traceback)
    assert.matches("tasks_spec.lua:" .. line + 2 .. "$", failure.origin)
  end)

  it("fails the test that it runs under, once the tick is over", function()
    world:task(function() error "boom" end)
    assert.error_matches(function() world:step() end, "boom")
    assert.equal(1, world.tick)
    world:step()
  end)

  it("is not disturbed by a host's function that raises an error", function()
    world = kipup.world { on_error = error }
    world:task(error)
    world:task(function()
      while true do note(world:wait() or "on") end
    end)
    assert.is_false((pcall(world.step, world)))
    world:step(2)
    assert.same({ "on@1", "on@2" }, log)
  end)

  it("can step another world, also after cancelling itself", function()
    local other, outer = kipup.world(), nil
    other:task(other.wait)
    outer = world:task(function()
      outer:cancel()
      other:step(2)
      world:wait()
      note "never"
    end)
    world:step(3)
    assert.same({ 2, "cancelled", {} }, { other.tick, outer.status, log })
  end)

  it("is the only thing that can wait", function()
    assert.error_matches(function() world:wait(1) end, "only a state or a task can wait")
    world:task(function() coroutine.wrap(function() world:wait() end)() end)
    assert.error_matches(function() world:step() end, "only a state or a task can wait")
    world:task(function() world:step() end)
    assert.error_matches(function() world:step() end, "between ticks")
    world:task(function() world:wait(0 / 0) end)
    assert.matches("tasks_spec.lua:%d+: wait: seconds must be .* got nan", select(2, pcall(world.step, world)))
  end)

  it("ends when its world closes", function()
    world:task(function()
      local _ <close> = closer "closed"
      world:wait(1)
    end)
    world:step()
    world:close()
    assert.same({ "closed@1" }, log)
    assert.error_matches(function() world:step() end, "the world is closed")
  end)

  describe("and a signal", function()
    it("wakes its waiters in order, with its values", function()
      local signal = kipup.signal()
      for index = 1, 3 do
        world:task(function() note(index .. select(2, signal:wait())) end)
      end
      world:delay(0.1, function() signal:fire "go" end)
      world:run(1)
      assert.same({ "1go@6", "2go@6", "3go@6" }, log)
    end)

    it("leaves no waiter behind a task that was cancelled or timed out", function()
      local signal = kipup.signal()
      local task = world:task(function() note(signal:wait()) end)
      world:task(function() note(select(2, signal:wait(0.1))) end)
      world:step()
      assert.equal(2, signal.waiting)
      task:cancel()
      world:run(1)
      assert.equal(0, signal.waiting)
      signal:fire()
      world:step()
      assert.same({ "timeout@6" }, log)
    end)

    it("gives a listener every fire, even while it waits", function()
      local signal = kipup.signal()
      local listener = world:listen(signal, function(text)
        note(text)
        world:wait(0.1)
      end)
      signal:fire "a"
      signal:fire "b"
      world:run(1)
      listener:cancel()
      assert.same({ "a@0", "b@6" }, log)
      assert.equal(0, signal.waiting)
    end)
  end)

  describe("and a timer", function()
    it("sends its event once, or every period until cancelled", function()
      world:on("ring", function(_, text) note(text) end)
      world:after(0.25, "ring", "once")
      local timer = world:every(0.2, "ring", "again")
      world:step(30)
      assert.near(0.1, timer:remaining(), 1e-9)
      timer:cancel()
      world:run(1)
      assert.same({ "again@12", "once@15", "again@24" }, log)
      assert.is_nil(timer:remaining())
    end)
  end)
end)
