local kipup = require "kipup"
local ability = require "kipup.ability"

describe("a behaviour", function()
  local world, log
  local function note(text) log[#log + 1] = text .. "@" .. world.tick end
  local function rest(self) self:wait(math.huge) end

  before_each(function() world, log = kipup.world(), {} end)

  it("runs a state again each tick until it names the next, which starts at once", function()
    local Walker = kipup.behaviour "Walker"
    Walker:state("count", function(self)
      note "count"
      if self.state_time >= 2 / 60 then return "done", "a", nil, 3 end
    end)
    Walker:state("done", function(self, ...)
      note(select("#", ...) .. ... .. self.state_time)
      rest(self)
    end)
    local walker = world:spawn(Walker)
    world:step(5)
    assert.same({ "count@0", "count@1", "count@2", "3a0.0@2" }, log)
    assert.same({ { state = "count", tick = 0, cause = "spawn" }, { state = "done", tick = 2, cause = "return" } },
      walker.history)
  end)

  it("goes round a loop of states once a tick, and keeps the last 32 transitions", function()
    local Loop = kipup.behaviour "Loop"
    Loop:state("a", function() return note "a" or "b" end)
    Loop:state("b", function() return note "b" or "a" end)
    local loop = world:spawn(Loop)
    world:step(2)
    assert.same({ "a@0", "b@0", "a@1", "b@1" }, log)
    world:step(98)
    assert.same({ 32, 84, 99 }, { #loop.history, loop.history[1].tick, loop.history[32].tick })
  end)

  it("gives each actor its own memory and a read-only tuning, over its parent's", function()
    local Base = kipup.behaviour("Base", { memory = { hp = 1, bag = {} }, tuning = { eyes = { range = 3 }, run = 1 } })
    local Child = Base:extend("Child", { memory = { hp = 2 }, tuning = { run = 4, route = { 1, 2 } } })
    local first, second = world:spawn(Child), world:spawn(Child, { memory = { hp = 9 } })
    first.memory.bag.key = true
    assert.same({ hp = 9, bag = {} }, second.memory)
    assert.same({ 2, 4, 3, 2 }, { first.memory.hp, first.tuning.run, first.tuning.eyes.range, #first.tuning.route })
    assert.error_matches(function() first.tuning.eyes.range = 1 end, "tuning.eyes.range is read%-only")
    assert.error_matches(function() first.hp = 1 end, "keep your own in actor.memory")
  end)

  it("inherits states and handlers, and can call a handler that it replaces", function()
    local Base = kipup.behaviour("Base", { start = "idle" })
    Base:state("idle", rest)
    Base:state("hurt", function(self) return note "hurt" or self.start end)
    Base:on("hit", function(_, damage) return note("base " .. damage) or "hurt" end)
    local Child = Base:extend("Child", { start = "patrol" })
    Child:state("patrol", rest)
    Child:on("hit", function(self, damage) return Base:handler "hit"(self, damage / 2) end)
    local child = world:spawn(Child)
    world:step()
    child:send("hit", 5)
    world:step()
    assert.same({ "base 2.5@1", "hurt@1" }, log)
    assert.equal("patrol", child.state)
  end)

  it("delivers an event in the next tick, to the handler, the listeners and a waiting task", function()
    local Echo = kipup.behaviour "Echo"
    Echo:on("ping", function() note "handler" end)
    Echo:state("run", function(self)
      self:send("ping", 7)
      note(select(2, self:wait_for "ping"))
      rest(self)
    end)
    local echo = world:spawn(Echo)
    world:on("ping", function(target, number) note(target == echo and "listener " .. number) end)
    world:step(3)
    assert.same({ "handler@1", "listener 7@1", "7@1" }, log)
  end)

  for route, leave in pairs {
    ["a return"] = function(actor) actor.memory.done = true end,
    ["a handler"] = function(actor) actor:send "go" end,
    ["an interrupt"] = function(actor) actor.memory.alarm = true end,
    ["a switch"] = function(actor) actor:switch "next" end,
    ["a despawn"] = function(actor) actor:despawn() end,
  } do
    it("releases a state's tasks and <close> variables, then exits, on " .. route, function()
      local released, signal = {}, kipup.signal()
      local function on_close(text) return ability.defer(function() table.insert(released, text) end) end
      local Busy = kipup.behaviour "Busy"
      Busy:on("go", function() return "next" end)
      Busy:state("busy", {
        interrupts = { function(self) return self.memory.alarm and "next" end },
        exit = function() table.insert(released, "exit") end,
      }, function(self)
        local _ <close> = on_close "held"
        self:task(function()
          local _ <close> = on_close "held"
          signal:wait()
        end)
        self:wait_until(function() return self.memory.done end)
        return "next"
      end)
      Busy:state("next", rest)
      local actor = world:spawn(Busy)
      world:step(2)
      leave(actor)
      world:step(2)
      assert.same({ "held", "held", "exit" }, released)
      assert.equal(0, signal.waiting)
    end)
  end

  it("asks interrupts once a tick, on entry too, and while the state waits", function()
    local Guard = kipup.behaviour "Guard"
    Guard:state("patrol", {
      enter = function() note "enter" end,
      interrupts = { function()
        note "asked"
        if world.tick == 2 then return "chase", "him" end
      end },
    }, function(self) return note "patrol" or rest(self) end)
    Guard:state("chase", function(self, who) return note(who) or rest(self) end)
    world:spawn(Guard)
    world:step(5)
    assert.same({ "enter@0", "asked@0", "patrol@0", "asked@1", "asked@2", "him@2" }, log)
  end)

  it("keeps a handler's task, and a detached one, until the actor goes", function()
    local started = {}
    local Owner = kipup.behaviour "Owner"
    Owner:on("go", function(self)
      started.handler = self:task(rest)
      return "next"
    end)
    Owner:state("first", function(self)
      started.child, started.detached = self:task(rest), self:task(rest):detach()
      rest(self)
    end)
    Owner:state("next", rest)
    local actor = world:spawn(Owner)
    local timer = actor:after(5, "never")
    world:step()
    actor:send "go"
    world:step()
    assert.same({ "cancelled", "running", "running" },
      { started.child.status, started.detached.status, started.handler.status })
    actor:despawn()
    assert.same({ "cancelled", "cancelled" }, { started.detached.status, started.handler.status })
    assert.is_nil(timer:remaining())
  end)

  it("lets an actor despawn itself, and never mistakes a newcomer for it", function()
    local Mayfly = kipup.behaviour("Mayfly", { tag = "fly", on_despawn = function() note "despawned" end })
    Mayfly:state("live", function(self)
      self:despawn()
      note "last words"
      self:wait()
      note "never"
    end)
    local old = world:spawn(Mayfly, { position = { 1, 2, 3 } })
    world:step(3)
    local new = world:spawn(Mayfly)
    old:send "ignored"
    assert.same({ "last words@0", "despawned@0" }, log)
    assert.same({ false, true, 2 }, { old.alive, new.alive, old.position.y })
    assert.is_true(#world:actors { tag = "fly" } == 1 and world:actor { tag = "fly" } == new)
    assert.error_matches(function() old:task(rest) end, "Mayfly#1 has been despawned")
  end)

  it("is looked up by tag, behaviour, state and distance", function()
    local Animal = kipup.behaviour("Animal", { tag = "animal" })
    local Dog = Animal:extend("Dog", { tag = { "pet" } })
    local function ids(filter)
      local list = {}
      for index, actor in ipairs(world:actors(filter)) do list[index] = actor.id end
      return list
    end
    world:spawn(Animal, { position = { 9, 0, 0 } })
    local dog = world:spawn(Dog, { position = { 0, 0, 0 }, tag = "mine" })
    world:spawn("Dog", { position = { 0, 3, 4 } })
    assert.same({ "animal", "mine", "pet" }, dog.tags)
    assert.same({ 1, 2, 3 }, ids { behaviour = Animal, state = "idle" })
    assert.same({ 2, 3 }, ids { behaviour = "Dog" })
    assert.same({ 3, 1 }, ids { near = dog })
    assert.same({ 2, 3 }, ids { near = { 0, 0, 0 }, within = 5 })
    dog:remove_tag "pet"
    assert.same({ 3 }, ids { tag = "pet" })
    dog:add_tag "pet"
    assert.same({ 2, 3 }, ids { tag = "pet" })
  end)

  it("is invulnerable for as long as it is protected", function()
    local actor = world:spawn(kipup.behaviour "Knight")
    actor:protect(0.5)
    world:step(29)
    assert.is_true(actor.invulnerable)
    world:step()
    assert.is_false(actor.invulnerable)
  end)

  it("stops only the actor whose script fails", function()
    local failures = {}
    world = kipup.world { on_error = function(failure) table.insert(failures, failure) end }
    local Counter = kipup.behaviour("Counter", { memory = { count = 0 } })
    Counter:state("count", function(self) self.memory.count = self.memory.count + 1 end)
    local broken, sound = world:spawn(Counter, { memory = { count = {} } }), world:spawn(Counter)
    world:step(10)
    assert.same({ 1, 10 }, { #failures, sound.memory.count })
    assert.equal(failures[1], broken.failure)
    assert.matches('arithmetic.*Counter#1 stopped in state "count" at tick 0.*started at', tostring(broken.failure))
  end)

  it("names the mistake", function()
    local function fails(pattern, declare)
      local Broken = kipup.behaviour "Broken"
      local _, message = pcall(function()
        declare(Broken)
        world = kipup.world()
        world:spawn(Broken):send "poke"
        world:step()
      end)
      assert.matches("^[%w/]*behaviours_spec.lua:%d+: [^\n]*" .. pattern, message)
    end
    fails('no state "patorl" %(did you mean "patrol"', function(it)
      it:state("patrol", function() return "patorl" end)
    end)
    fails("a state's name or nothing, got true", function(it) it:state("a", function() return true end) end)
    fails("argument #1.go of state", function(it) it:state("a", function() return "a", { go = print } end) end)
    fails("only a state or a task can wait", function(it) it:on("poke", function(self) self:wait(1) end) end)
    fails("only a state or a task can wait", function(it)
      it:state("a", { interrupts = { function() coroutine.yield() end } }, rest)
    end)
    fails('unknown option "interupts"', function(it) it:state("a", { interupts = {} }, rest) end)
    fails("memory.brain.think is code", function(it) it:extend("Wise", { memory = { brain = { think = print } } }) end)
    fails("self must be a Behaviour", function(it) it.state("a", rest) end)
  end)
end)
