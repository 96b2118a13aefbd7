local kipup = require "kipup"
local json = require "dkjson"

local function spin(seconds)
  local start = os.clock()
  repeat until os.clock() - start >= seconds
end

local function busy_world(state_name)
  local Worker = kipup.behaviour("Worker", { start = "rest" })
  Worker:state("rest", function() end)
  Worker:state(state_name or "toil", function() spin(0.002) end)
  local world = kipup.world()
  world:spawn(Worker)
  world:spawn(Worker):switch(state_name or "toil")
  world:step()
  return world
end

-- A loaded machine can only add time, so these specs hold times to lower bounds and to each other.
describe("the profiler", function()
  it("says that it is off", function()
    assert.same({ nil, "not_profiling" }, { table.unpack({ kipup.world():stats() }, 1, 2) })
    local world = kipup.world()
    world:start_profiler()
    assert.equal("not_profiling", select(2, world:save_trace "unused.json"))
    world:stop_profiler()
    assert.is_nil(world:stats())
  end)

  it("charges a script's time to its behaviour and state, within the scripts stage", function()
    local world = busy_world()
    world:start_profiler()
    world:step(5)
    local stats, by_name, sum = world:stats(), {}, 0
    for _, state in ipairs(stats.states) do by_name[state.name], sum = state.mean, sum + state.mean end
    assert.same({ 5, 5, 5 }, { stats.ticks, stats.stages.scripts.calls, stats.stages.step.calls })
    assert.is_true(by_name["Worker.toil"] >= 0.0019)
    assert.near(by_name["Worker.toil"] + by_name["Worker.rest"], stats.behaviours.Worker, 1e-12)
    assert.is_true(sum <= stats.stages.scripts.mean)
    assert.is_true(stats.stages.characters.total <= stats.stages.step.total)
  end)

  it("finds a crowd's slow state from a sample of the ticks", function()
    local world = busy_world()
    for _ = 1, 400 do world:spawn "Worker" end
    world:start_profiler()
    world:step(20)
    assert.is_true(world:stats().behaviours.Worker >= 0.0019)
  end)

  it("lets a script stop it, restart it or close the world in mid-tick", function()
    for _, method in ipairs { "stop_profiler", "start_profiler", "close" } do
      local Meddler, world = kipup.behaviour("Meddler", { start = "meddle" }), kipup.world()
      Meddler:state("meddle", function() world[method](world) end)
      world:spawn(Meddler)
      world:start_profiler { trace = true }
      world:step(2)
      assert.equal(method == "close" and 0 or 2, world.tick)
    end
  end)

  it("lists the ticks that went over the budget", function()
    local world = kipup.world()
    world:step(10)
    world:start_profiler { budget = 1e-12 }
    world:step(3)
    local stats = world:stats()
    assert.same({ 3, 11, 13 }, { stats.overrun_count, stats.overruns[1].tick, stats.overruns[3].tick })
    world:start_profiler { budget = 1000 }
    world:step(3)
    assert.same({}, world:stats().overruns)
  end)

  it("writes a trace whose stages nest, and whose names stay text", function()
    local name, path = 'to"il\\\n', os.tmpname()
    finally(function() os.remove(path) end)
    local world = busy_world(name)
    world:start_profiler { trace = true }
    world:step(2)
    assert(world:save_trace(path))
    local file <close> = assert(io.open(path))
    local last = {}
    for _, event in ipairs(assert(json.decode(file:read "a")).traceEvents) do last[event.name] = event end
    local function assert_within(inner, outer)
      assert.is_true(outer.ts <= inner.ts and inner.ts + inner.dur <= outer.ts + outer.dur + 0.002)
    end
    assert_within(last.characters, last.step)
    assert_within(last["Worker." .. name], last.scripts)
    assert.same({ "X", 3 }, { last.step.ph, last.step.args.tick })
    assert.is_true(last["Worker." .. name].dur >= 1900)
  end)

  it("names a path that it cannot write", function()
    local world = kipup.world()
    world:start_profiler { trace = true }
    assert.same(
      { nil, "io", "cannot write /no/such/folder/trace.json: No such file or directory" },
      { world:save_trace "/no/such/folder/trace.json" }
    )
  end)
end)
