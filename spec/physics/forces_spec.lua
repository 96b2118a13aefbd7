local kipup = require "kipup"
local props = require "spec.support.props"
require "kipup.testing"

local vec3, g = kipup.vec3, props.GRAVITY

local function collect(world, name)
  local events = {}
  world:on(name, function(target, details) events[#events + 1] = { target = target, details = details } end)
  return events
end

describe("pushing", function()
  it("follows Newton's laws, and a force lasts one tick", function()
    local world = kipup.world { gravity = kipup.zero }
    local ball, inertia = props.add(world, props.BALL, kipup.zero, { mass = 4 }), 0.4 * 4 * 0.25 ^ 2
    ball:apply_impulse({ 8, 0, 0 }, { 0, 0.25, 0 })
    assert.near(vec3(2, 0, 0), ball.velocity, 1e-5)
    assert.near(vec3(0, 0, -2 / inertia), ball.angular_velocity, 1e-3)
    ball:apply_angular_impulse { 0, 0, 2 }
    ball:apply_force { 0, 240, 0 }
    ball:apply_torque { 6, 0, 0 }
    world:step(3)
    assert.near(vec3(2, 1, 0), ball.velocity, 1e-4)
    assert.near(vec3(0.1 / inertia, 0, 0), ball.angular_velocity, 1e-3)
  end)

  it("stays finite at the far ends of every range", function()
    local world = props.world()
    local speck = props.add(world, kipup.sphere { radius = 0.001 }, { 0, 0.001, 0 }, { mass = 1e-6 })
    local hulk = props.add(world, props.CRATE, { 0, 0.26, 0 }, { mass = 1e6 })
    world:add_joint { kind = "ball", bodies = { speck, hulk }, anchor = { 1000, 0, 0 }, collide = true }
    for _ = 1, 60 do
      speck:apply_force({ 1e6, 0, 1e6 }, { 0, 1e6, 0 })
      speck:apply_impulse({ 1e6, 0, 0 }, { 0, 0, 1e6 })
      world:step()
      assert.is_true(speck.velocity:length() < 501 and hulk.angular_velocity:length() < 101)
    end
    assert.error_matches(function() hulk:apply_force { 0, 0 / 0, 0 } end, "force")
  end)
end)

describe("an explosion", function()
  it("throws bodies outward, less with distance, and not from behind a wall", function()
    local world = kipup.world()
    local near = props.add(world, props.BALL, { 1.25, 0, 0 })
    local far = props.add(world, props.BALL, { 0, 0, 4.25 }, { mass = 1 })
    local beyond, hidden = props.add(world, props.BALL, { 0, 0, -6 }), props.add(world, props.BALL, { -2, 0, 0 })
    world:add_body { shape = kipup.box { size = { 0.1, 2, 2 } }, position = { -1, 0, 0 } }
    world:explode { position = kipup.zero, radius = 5, speed = 10, lift = 0 }
    assert.near(vec3(8, 0, 0), near.velocity, 1e-3)
    assert.near(vec3(0, 0, 2), far.velocity, 1e-3)
    assert.equal(kipup.zero, beyond.velocity)
    assert.equal(kipup.zero, hidden.velocity)
    world:explode { position = kipup.zero, lift = 1, through_walls = true }
    assert.near(vec3(-1, 1, 0):normalized() * 6.5, hidden.velocity, 1e-3)
  end)

  it("sends one blast to each standing character in reach", function()
    local world = props.world()
    local character = world:add_character { position = { 2.35, 0, 0 } }
    world:add_character { position = { 8, 0, 0 } }
    local blasts = collect(world, "blast")
    world:explode { position = { 0, 0.9, 0 }, lift = 0 }
    world:step(3)
    assert.equal(1, #blasts)
    assert.equal(character, blasts[1].target)
    assert.near(0.6, blasts[1].details.strength, 0.01)
    assert.near(vec3(6 * 70, 0, 0), blasts[1].details.impulse, 5)
  end)
end)

describe("a contact event", function()
  it("comes once to each body, with the point and the impulse that stopped it", function()
    local world, floor = props.world()
    local crate = props.add(world, props.CRATE, { 1, 2.25, 2 }, { mass = 10 })
    local contacts = collect(world, "contact")
    world:run(3)
    assert.equal(2, #contacts)
    local contact, speed = contacts[1].details, math.sqrt(2 * g * 2)
    assert.same({ crate, floor, true }, { contact.body, contact.other, contact.first })
    assert.near(speed, contact.speed, 0.2)
    assert.near(10 * speed, contact.impulse, 3)
    assert.near(vec3(1, 0, 2), contact.point, 0.03)
    assert.near(kipup.up, contact.normal, 1e-3)
    assert.equal(floor, contacts[2].target)
    assert.near(-kipup.up, contacts[2].details.normal, 1e-3)
  end)

  it("reaches an inherited handler, and a task that waits for it, with no listener in the world", function()
    local function hear(actor) actor.memory.heard = true end
    local Parent = kipup.behaviour("Parent", {})
    Parent:on("contact", hear)
    local Waiter = kipup.behaviour("Waiter", {})
    Waiter:state("waiting", function(actor)
      actor:wait_for "contact"
      hear(actor)
    end)
    for _, behaviour in ipairs { Parent:extend("Child", {}), Waiter } do
      local world = props.world()
      local actor = world:spawn(behaviour)
      props.add(world, props.CRATE, { 0, 1, 0 }).actor = actor
      world:run(1)
      assert.is_true(actor.memory.heard)
    end
  end)

  it("is left out for a gentle touch, unless asked for", function()
    for speed, count in pairs { [1] = 0, [0] = 2 } do
      local world = props.world()
      props.add(world, props.CRATE, { 0, 0.26, 0 })
      world:set_contact_event_speed(speed)
      local contacts = collect(world, "contact")
      world:run(1)
      assert.equal(count, #contacts)
    end
  end)
end)
