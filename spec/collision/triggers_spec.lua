local kipup = require "kipup"

describe("a trigger", function()
  local world, log
  local ball = kipup.sphere{ radius = 0.25 }

  local function listen()
    log = {}
    for _, name in ipairs{ "trigger_enter", "trigger_exit" } do
      world:on(name, function(trigger, visitor) log[#log + 1] = { name, trigger, visitor } end)
    end
  end

  -- Events reach their listeners at the start of the next tick.
  local function events_after(ticks)
    world:step(ticks + 1)
    local heard = log
    log = {}
    return heard
  end

  local function add_zone(size, options)
    options = options or {}
    options.shape, options.trigger = options.shape or kipup.box{ size = size }, true
    return world:add_body(options)
  end

  local function add_ball(x, speed, motion)
    return world:add_body{
      shape = ball, position = { x, 0, 0 }, velocity = { speed, 0, 0 }, motion = motion or "kinematic",
      gravity_scale = 0,
    }
  end

  local function enter(...) return { "trigger_enter", ... } end
  local function exit(...) return { "trigger_exit", ... } end

  before_each(function()
    world = kipup.world()
    listen()
  end)
  after_each(function() world:close() end)

  it("reports one enter and one exit, and blocks nothing", function()
    local zone, body = add_zone{ 2, 2, 2 }, add_ball(-2, 3, "dynamic")
    assert.same({ enter(zone, body) }, events_after(40))
    assert.same({ body }, zone:visitors())
    assert.same({ exit(zone, body) }, events_after(40))
    assert.same({}, zone:visitors())
  end)

  it("reports both for a body that crosses it within a tick, at any rate", function()
    local sheet = kipup.mesh{ vertices = { { 0, -2, -2 }, { 0, -2, 2 }, { 0, 2, 0 } }, triangles = { { 1, 2, 3 } } }
    for _, hz in ipairs{ 10, 60, 240 } do
      for _, motion in ipairs{ "kinematic", "dynamic" } do
        world = kipup.world{ hz = hz }
        listen()
        local slab, veil = add_zone{ 0.02, 2, 2 }, add_zone(nil, { shape = sheet, position = { 0.5, 0, 0 } })
        local body = add_ball(-0.4, 1.3 * hz, motion)
        assert.same({ enter(slab, body), exit(slab, body), enter(veil, body), exit(veil, body) }, events_after(3))
      end
    end
  end)

  it("reports both when it is the one that moves", function()
    local body = add_ball(0, 0)
    local zone = add_zone({ 0.02, 2, 2 }, { motion = "kinematic", position = { -7, 0, 0 }, velocity = { 300, 0, 0 } })
    assert.same({ enter(zone, body), exit(zone, body) }, events_after(3))
  end)

  it("reports both when it and a body cross each other's way at the same moment, and not otherwise", function()
    local body = add_ball(-5, 600)
    local zone = add_zone({ 1, 1, 1 }, { motion = "kinematic", position = { 0, 0, -5 }, velocity = { 0, 0, 600 } })
    add_zone({ 1, 1, 1 }, { motion = "kinematic", position = { 3, 0, -2 }, velocity = { 0, 0, 600 } })
    assert.same({ enter(zone, body), exit(zone, body) }, events_after(2))
  end)

  it("is not crossed by a teleport, or by what went by before it was made", function()
    local body = add_ball(-5, 60)
    world:step(10)
    add_zone{ 1, 1, 1 }
    assert.same({}, events_after(1))
    body.position, body.velocity = { -5, 0, 0 }, { 0, 0, 0 }
    assert.same({}, events_after(1))
  end)

  for name, part in pairs{
    ["its visitor is destroyed, and the slot is used again"] = function(_, body)
      body:destroy()
      add_ball(9, 0)
    end,
    ["its visitor is disabled"] = function(_, body) body.enabled = false end,
    ["its visitor turns static"] = function(_, body) body.motion = "static" end,
    ["it is destroyed"] = function(zone) zone:destroy() end,
    ["it is disabled"] = function(zone) zone.enabled = false end,
    ["it is moved away"] = function(zone) zone.position = { 9, 0, 0 } end,
    ["it turns solid"] = function(zone) zone.trigger = false end,
    ["their layers stop colliding"] = function() world:set_layers_collide("default", "default", false) end,
  } do
    it("gives the exit when " .. name, function()
      local zone, body = add_zone{ 2, 2, 2 }, add_ball(0, 0)
      assert.same({ enter(zone, body) }, events_after(5))
      part(zone, body)
      local events = events_after(5)
      assert.same({ exit(zone, body) }, events)
      assert.is_true(rawequal(zone, events[1][2]) and rawequal(body, events[1][3]))
    end)
  end

  it("pays no heed to static bodies and other triggers", function()
    add_zone{ 2, 2, 2 }
    add_zone({ 1, 1, 1 }, { motion = "kinematic" })
    add_ball(0, 0, "static")
    assert.same({}, events_after(2))
  end)

  it("tells the actors on both sides, and names a character and not its capsule", function()
    local heard = {}
    local Listener = kipup.behaviour("Listener", {})
    for _, name in ipairs{ "trigger_enter", "trigger_exit", "entered", "exited" } do
      Listener:on(name, function(self, other) heard[#heard + 1] = { self.id, name, other } end)
    end
    local trap = world:spawn(Listener, {})
    local walker = world:spawn(Listener:extend("Walker", { profile = kipup.profile{} }), {})
    local zone, character = add_zone({ 4, 9, 4 }, { actor = trap }), walker.character
    world:step(2)
    character.position = { 20, 0, 0 }
    world:step(2)
    assert.same({
      { trap.id, "trigger_enter", character }, { walker.id, "entered", zone },
      { trap.id, "trigger_exit", character }, { walker.id, "exited", zone },
    }, heard)
  end)

  it("counts a character once, standing or limp", function()
    world:add_body{ shape = kipup.box{ size = { 40, 1, 40 } }, position = { 0, -0.5, 0 } }
    local zone, character = add_zone{ 9, 9, 9 }, world:add_character{}
    assert.same({ enter(zone, character) }, events_after(2))
    character:go_limp{ impulse = { 50, 0, 0 } }
    assert.same({}, events_after(300))
    assert.same({ character }, zone:visitors())
    character:destroy()
    assert.same({ exit(zone, character) }, events_after(2))
  end)

  it("remembers its visitors through a save", function()
    add_zone{ 2, 2, 2 }
    add_ball(0, 3)
    world:step(3)
    local path = os.tmpname()
    assert(world:save(path))
    world = assert(kipup.restore(path))
    os.remove(path)
    listen()
    assert.same({ exit(table.unpack(world:bodies())) }, events_after(60))
  end)
end)
