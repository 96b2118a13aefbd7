local kipup = require "kipup"
local cast = require "spec.support.cast"
require "kipup.testing"

local vec3 = kipup.vec3

local AGILE = kipup.profile { abilities = { "jump", "climb", "open_doors" } }
local Agile = kipup.behaviour("Agile", { profile = AGILE })
Agile:state("idle", function() end)

local Plain = Agile:extend("Plain", { profile = kipup.profile {} })
local Drone = Agile:extend("Drone", { profile = kipup.profile { radius = 0.3, height = 0.7, abilities = { "fly" } } })

local function block(world, lower, upper, motion)
  lower, upper = kipup.zero + lower, kipup.zero + upper
  return world:add_body { shape = kipup.box { size = upper - lower }, position = (lower + upper) / 2, motion = motion }
end

local function walk(actor, target, options, each_tick)
  return select(2, cast.perform(actor, function() return actor:walk_to(target, options) end, each_tick))
end

local function assert_arrives(actor, target, options, each_tick)
  assert(walk(actor, target, options, each_tick))
  assert.near(target, actor, 0.05)
end

-- Two platforms: the first ends at x = 0, and the second begins a gap further, and higher.
local function platforms(gap, rise, hz)
  local world = kipup.world { hz = hz }
  block(world, { -5, -4, -2 }, { 0, 0, 2 })
  block(world, { gap, -4, -2 }, { gap + 5, rise, 2 })
  world.space = world:bake_navmesh { profile = AGILE }
  local link = { from = vec3(-0.5, 0, 0), to = vec3(gap + 0.5, rise, 0) }
  return world, link, vec3(-3, 0, 1), vec3(gap + 3, rise, -1)
end

local function linked(kind, gap, rise, hz)
  local world, link, start, goal = platforms(gap, rise, hz)
  link.kind = kind
  world.space:add_link(link)
  return world, start, goal
end

describe("a jump link", function()
  for _, case in ipairs { { 2, 0, 60 }, { 2, 1, 20 }, { 0, 1.2, 60 }, { 0, 3, 60 }, { 3, -2, 144 } } do
    it(("crosses a gap of %g m to %g m higher, and back, at %d Hz"):format(table.unpack(case)), function()
      local world <close>, start, goal = linked("jump", table.unpack(case))
      local actor = world:spawn(Agile, { position = start })
      assert_arrives(actor, goal, { speed = 4 })
      assert_arrives(actor, start, { speed = 4 })
    end)
  end

  it("is no way for a body that cannot jump", function()
    local world <close>, start, goal = linked("jump", 2, 0)
    assert.equal("unreachable", select(2, walk(world:spawn(Plain, { position = start }), goal)))
  end)

  it("ends the walk if something stops the jump", function()
    local world <close>, start, goal = linked("jump", 0, 1.2)
    block(world, { 0, 1.2, -2 }, { 0.1, 5, 2 }, "kinematic")
    assert.equal("blocked", select(2, walk(world:spawn(Agile, { position = start }), goal, { speed = 4 })))
  end)

  it("is crossed even when its far end is near enough to the goal", function()
    local world <close>, start = linked("jump", 2, 0)
    local actor = world:spawn(Agile, { position = start })
    assert(walk(actor, { 3, 0, 0 }, { speed = 4, within = 1 }))
    assert.is_true(actor.character.grounded and actor.position.x > 2)
  end)
end)

describe("a walk with no link to its goal", function()
  it("goes right to the edge on request, however much less would have been near enough", function()
    local world <close>, _, start, goal = platforms(3, 0)
    local actor, quarry = world:spawn(Agile, { position = start }), world:spawn(Plain, { position = goal })
    quarry:task(quarry.walk_to, goal + { 0, 0, 2 }, { speed = 0.1 })
    assert.equal("unreachable", select(2, walk(actor, quarry, { speed = 4, within = 2, partial = true })))
    assert.near(0, actor.position.x, 0.5)
  end)
end)

describe("a walk on a navmesh", function()
  local function yard()
    local world = kipup.world()
    block(world, { -8, -1, -4 }, { 8, 0, 4 })
    world.space = world:bake_navmesh()
    return world
  end

  it("begins once a walker that is high in the air comes down", function()
    local world <close> = yard()
    assert_arrives(world:spawn(Plain, { position = { -5, 4, 0 } }), { 5, 0, 0 }, { speed = 4 })
  end)

  it("fails after its patience if the walker never comes down", function()
    local world <close> = yard()
    assert.equal("unreachable", select(2, walk(world:spawn(Plain, { position = { 20, 0, 0 } }), { 5, 0, 0 })))
    assert.near(3, world.time, 0.1)
  end)

  it("goes on after a target that jumps out of the navmesh's reach", function()
    local world <close> = yard()
    local actor = world:spawn(Plain, { position = { -5, 0, 0 } })
    local quarry = world:spawn(Plain, { position = { 5, 0, 0 } })
    world:delay(0.3, function() quarry.character:jump(8) end)
    assert(walk(actor, quarry, { speed = 3 }))
    assert.within(actor, 0.81, quarry)
  end)

  for _, motion in ipairs { "dynamic", "kinematic" } do
    it(("ends where it touches the %s body that it is after"):format(motion), function()
      local world <close> = yard()
      local actor = world:spawn(Plain, { position = { -5, 0, 0 } })
      local crate = block(world, { 2, 0, -1 }, { 4, 1, 1 }, motion)
      assert(walk(actor, crate, { speed = 4 }))
      assert.near({ 2 - 0.35, 0, 0 }, actor, 0.1)
    end)
  end

  it("ends where it touches a body of the actor that it is after", function()
    local world <close> = yard()
    local actor = world:spawn(Plain, { position = { -5, 0, 0 } })
    assert(walk(actor, cast.owner_of(world, block(world, { 2, 0, -1 }, { 4, 1, 1 }, "kinematic")), { speed = 4 }))
    assert.near({ 2 - 0.35, 0, 0 }, actor, 0.1)
  end)

  it("follows the world to another space", function()
    local world <close> = yard()
    local actor, other = world:spawn(Plain, { position = { -5, 0, 0 } }), world:bake_navmesh()
    other:add_obstacle { position = { 0, 1, 0 }, radius = 2 }
    world:delay(0.1, function() world.space = other end)
    assert_arrives(actor, { 5, 0, 0 }, { speed = 3 }, function() assert.is_true(actor.position:length() > 2.3) end)
  end)

  it("names a wrong budget or link script before it sets out", function()
    local world <close> = yard()
    local actor = world:spawn(Plain)
    local function refusal(options) return select(2, pcall(actor.walk_to, actor, { 5, 0, 0 }, options)) end
    assert.matches("walk_to.*budget.*1 or more", refusal { budget = 0 })
    assert.matches("walk_to.*jmup", refusal { links = { jmup = print } })
    assert.matches("walk_to.*door.*function", refusal { links = { door = 3 } })
  end)
end)

describe("a ladder", function()
  it("is climbed up and down at the walk's speed, and leaves the walker on its feet", function()
    local world <close>, start, goal = linked("ladder", 0, 3)
    local actor = world:spawn(Agile, { position = start })
    local function keeps_its_speed() assert.is_true(math.abs(actor.character.velocity.y) < 2.01) end
    assert_arrives(actor, goal, { speed = 2 }, keeps_its_speed)
    assert_arrives(actor, start, { speed = 2 }, keeps_its_speed)
    assert.is_false(actor.character.flying)
  end)

  it("drops a climber whose walk is cut off", function()
    local world <close>, start, goal = linked("ladder", 0, 3)
    local actor = world:spawn(Agile, { position = start })
    local task = actor:task(actor.walk_to, goal)
    assert(world:run_until(function() return actor.position.y > 1.5 end, 5))
    task:cancel()
    world:run(1)
    assert.near(0, actor.position.y, 0.02)
  end)

  it("ends the walk of a climber who is knocked off", function()
    local world <close>, start, goal = linked("ladder", 0, 3)
    local actor = world:spawn(Agile, { position = start })
    local _, code = walk(actor, goal, nil, function()
      if actor.character.mode == "standing" and actor.position.y > 1.5 then actor.character:go_limp() end
    end)
    assert.equal("fallen", code)
  end)

  it("lets walkers who come from both ends take turns", function()
    for lead = -2, 2 do
      local world <close>, start, goal = linked("ladder", 0, 3)
      local upward, downward = world:spawn(Agile, { position = start }), world:spawn(Agile, { position = goal })
      local tasks = {
        upward:delay(1, function() assert(upward:walk_to(goal, { speed = 3 })) end),
        downward:delay(1 + 0.4 * lead, function() assert(downward:walk_to(start, { speed = 3 })) end),
      }
      world:run(9)
      for _, task in ipairs(tasks) do assert.equal("done", task.status) end
      assert.near(goal, upward, 0.05)
      assert.near(start, downward, 0.05)
    end
  end)

  it("leads a pursuer after its quarry, wherever on it that is", function()
    for round = 0, 9 do
      local world <close>, start, goal = linked("ladder", 0, 4)
      local quarry, hunter = world:spawn(Agile, { position = { -1, 0, 0 } }), world:spawn(Agile, { position = start })
      quarry:task(quarry.walk_to, goal, { speed = 2 })
      world:run(0.3 * round)
      assert(walk(hunter, quarry, { speed = 1 }))
      assert.within(hunter, 0.81, quarry)
    end
  end)

  it("takes several climbers, one after another", function()
    local world <close>, _, goal = linked("ladder", 0, 3)
    local tasks = {}
    for index = 1, 3 do
      local actor = world:spawn(Agile, { position = { -3, 0, index - 2 } })
      tasks[index] = actor:task(function() assert(actor:walk_to(goal + { 0, 0, index - 1 }, { speed = 3 })) end)
    end
    world:run(12)
    for _, task in ipairs(tasks) do assert.equal("done", task.status) end
  end)
end)

describe("a teleport", function()
  it("takes no time, and needs no ability", function()
    local world <close>, start, goal = linked("teleport", 20, 2)
    assert_arrives(world:spawn(Plain, { position = start }), goal, { speed = 3 })
    assert.near(2 * vec3(2.5, 0, 1):length() / 3, world.time, 0.1)
  end)

  it("can be crossed by the game's own script, which may refuse", function()
    local world <close>, start, goal = linked("teleport", 20, 2)
    local actor, seen = world:spawn(Plain, { position = start }), nil
    local function refuse(_, crossing)
      seen = crossing
      return false
    end
    assert.equal("blocked", select(2, walk(actor, goal, { speed = 4, links = { teleport = refuse } })))
    assert.near({ 20.5, 2, 0 }, seen.to, 0.05)
    assert.near(seen.from, actor, 0.1)
  end)
end)

describe("a door", function()
  local goal = vec3(3, 0, 0)

  -- A wall along x = 0, whose one doorway has a panel that slides aside in some seconds.
  local function house(seconds)
    local world = kipup.world()
    block(world, { -5, -1, -4 }, { 5, 0, 4 })
    block(world, { -0.2, 0, -4 }, { 0.2, 3, -0.8 })
    block(world, { -0.2, 0, 0.8 }, { 0.2, 3, 4 })
    world.space = world:bake_navmesh { profile = AGILE }
    local panel = block(world, { -0.1, 0, -0.8 }, { 0.1, 2, 0.8 }, "kinematic")
    local door = world.space:add_obstacle { position = panel.position, size = panel.shape.size, door = true }
    world:on("open_door", function()
      world.memory.openings = (world.memory.openings or 0) + 1
      if seconds then world:task(world.tween, panel, { position = vec3(0, 1, 1.7) }, { time = seconds }) end
    end)
    return world, door, panel
  end

  for _, seconds in ipairs { 0.1, 2 } do
    it(("is waited for while it takes %g s to open"):format(seconds), function()
      local world <close> = house(seconds)
      assert_arrives(world:spawn(Agile, { position = { -3, 0, 0 } }), goal, { speed = 3 })
      assert.is_true(world.time < 2 + seconds + 0.2)
    end)
  end

  it("lets a second walker through, who comes while it is opening", function()
    local world <close> = house(1)
    local first = world:spawn(Agile, { position = { -1.5, 0, 0.4 } })
    first:task(first.walk_to, { 4, 0, 2 }, { speed = 3 })
    assert_arrives(world:spawn(Agile, { position = { -3, 0, -0.4 } }), goal, { speed = 3 })
    assert.equal(1, world.memory.openings)
  end)

  it("lets a walker through who sets out at any moment of its opening, from any distance", function()
    for _, case in ipairs { { 0.5, 0 }, { 2, 0 }, { 5, 0 }, { 1, 0.8 } } do
      local seconds, pause = table.unpack(case)
      for round = 0, 8 do
        local world <close>, door, panel = house()
        door.open = true
        world:delay(pause, world.tween, panel, { position = vec3(0, 1, 1.7) }, { time = seconds })
        world:run(round // 3 * seconds / 4)
        local actor = world:spawn(Plain, { position = { -0.6 - round % 3, 0, round % 2 } })
        assert_arrives(actor, goal, { speed = 3 })
        assert.is_true(world.time < pause + seconds + 2.5)
      end
    end
  end)

  it("is opened again if it shuts after the plan was made", function()
    local world <close>, door = house(0.2)
    door.open = true
    world:delay(0.2, function() door.open = false end)
    assert_arrives(world:spawn(Agile, { position = { -4.5, 0, 0 } }), goal, { speed = 2 })
    assert.equal(1, world.memory.openings)
  end)

  it("ends the walk if the game never moves it", function()
    local world <close> = house(nil)
    assert.equal("blocked", select(2, walk(world:spawn(Agile, { position = { -1, 0, 0 } }), goal)))
  end)

  it("stays shut to a body that cannot open it", function()
    local world <close> = house(0.1)
    assert.equal("unreachable", select(2, walk(world:spawn(Plain, { position = { -3, 0, 0 } }), goal)))
  end)
end)

describe("a flyer", function()
  -- A wall along x = 5 whose only opening is a window, from 3 m to 4.5 m up.
  local function hangar()
    local world = kipup.world()
    block(world, { -10, -1, 0 }, { 10, 0, 4 })
    block(world, { 4.9, 0, 0 }, { 5.1, 3, 4 })
    block(world, { 4.9, 4.5, 0 }, { 5.1, 6, 4 })
    return world, world:bake_voxels { region = { { 0, 0, 0 }, { 10, 6, 4 } }, cell = 0.25 }
  end

  it("takes off, goes through a window, and hovers at its goal", function()
    local world <close>, air = hangar()
    local drone = world:spawn(Drone, { position = { 1, 0, 2 }, space = air })
    assert_arrives(drone, { 9, 1, 2 }, { speed = 4 })
    world:run(0.5)
    assert.near({ 9, 1, 2 }, drone, 0.05)
  end)

  it("follows somebody who walks on the ground", function()
    local world <close>, air = hangar()
    local drone = world:spawn(Drone, { position = { 1, 2, 2 }, space = air })
    local quarry = world:spawn(Plain, { position = { 6, 0, 1 } })
    quarry:task(quarry.walk_to, { 9, 0, 3 })
    assert(walk(drone, quarry, { speed = 4, within = 1.5 }))
    assert.within(drone, 1.6, quarry)
  end)

  it("goes round a body that the voxels do not know of", function()
    local world <close>, air = hangar()
    block(world, { 4.5, 3, 1.5 }, { 5.5, 4.5, 4 }, "kinematic")
    assert_arrives(world:spawn(Drone, { position = { 1, 1, 3 }, space = air }), { 9, 1, 3 }, { speed = 4 })
  end)

  it("walks on a navmesh and flies in voxels, on one path of a joined space", function()
    local world <close>, air = hangar()
    local ground = world:bake_navmesh { region = { { -10, -1, 0 }, { 1, 1, 4 } } }
    world.space = kipup.join_spaces { ground, air }
    world.space:add_portal { from = ground, to = air, entry = { 0, 0, 2 }, exit = { 1, 1, 2 } }
    local drone = world:spawn(Drone, { position = { -4, 0, 2 } })
    local function walks_on_the_ground()
      if drone.position.x < -0.5 then assert.is_false(drone.character.flying) end
    end
    assert(walk(drone, { 9, 2, 2 }, { speed = 4 }, walks_on_the_ground))
    assert.is_true(drone.character.flying)
    assert.near({ 9, 2, 2 }, drone, 0.05)
    assert_arrives(drone, { -4, 0, 2 }, { speed = 4 }, walks_on_the_ground)
  end)
end)
