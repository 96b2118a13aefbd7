local kipup = require "kipup"
local vec3 = kipup.vec3

local function assert_at(expected, actual, tolerance)
  assert.near(0, vec3(expected):distance(actual), tolerance or 1e-4, ("%s, not %s"):format(actual, vec3(expected)))
end

local function bodies_of(hits)
  local bodies = {}
  for index, hit in ipairs(hits) do bodies[index] = hit.body end
  return bodies
end

describe("a query", function()
  local world
  local ball = kipup.sphere{ radius = 0.5 }
  local function add_ball(x, y, z, options)
    options = options or {}
    options.shape, options.position = options.shape or ball, { x, y, z }
    return world:add_body(options)
  end
  local function add_floor() return add_ball(0, -0.5, 0, { shape = kipup.box{ size = { 40, 1, 40 } } }) end

  before_each(function() world = kipup.world() end)
  after_each(function() world:close() end)

  it("gives a capsule its radius beyond each point, in either order", function()
    local top, bottom = add_ball(0, 6.5, 0), add_ball(0, -6.5, 0)
    add_ball(0, 6.501, 0)
    add_ball(0, -6.501, 0)
    assert.same({ top, bottom }, bodies_of(world:overlap_capsule({ 0, -1, 0 }, { 0, 1, 0 }, 5)))
    assert.same({ top, bottom }, bodies_of(world:overlap_capsule({ 0, 1, 0 }, { 0, -1, 0 }, 5)))
    assert.same({ top }, bodies_of(world:overlap_capsule({ 0, 1, 0 }, { 0, 1, 0 }, 5)))
  end)

  it("finds a capsule's points from its height, and makes a short one a sphere", function()
    local low, high = kipup.capsule_points{ height = 2, radius = 0.6 }
    assert_at({ 0, -0.4, 0 }, low)
    assert_at({ 0, 0.4, 0 }, high)
    low, high = kipup.capsule_points{ height = 1, radius = 0.6, center = { 1, 2, 3 }, axis = { 5, 0, 0 } }
    assert.equal(vec3(1, 2, 3), low)
    assert.equal(low, high)
    assert_at({ 1.2, 1.2, 1.2 }, kipup.capsule{ height = 1, radius = 0.6 }.size)
  end)

  it("counts touching as overlapping", function()
    add_ball(0, 0, 0, { shape = kipup.sphere{ radius = 1 } })
    for _, direction in ipairs{ vec3(1, 0, 0), vec3(0.6, 0.8, 0), vec3(1, 1, 1):normalized() } do
      assert.equal(1, #world:overlap_sphere(direction * 2, 1))
      assert.equal(0, #world:overlap_sphere(direction * 2.001, 1))
    end
  end)

  describe("into a buffer", function()
    local function add_row(count)
      local row = {}
      for step = 1, count do
        local place = step * 7 % count + 1
        row[place] = add_ball(place, 0, 0)
      end
      return row
    end

    it("keeps the nearest hits, and says that there were more", function()
      local row, buffer = add_row(20), kipup.hits(16)
      assert.equal(buffer, world:overlap_sphere({ 0, 0, 0 }, 30, { into = buffer }))
      assert.same({ 16, 20, true }, { #buffer, buffer.total, buffer.truncated })
      assert.same({ table.unpack(row, 1, 16) }, bodies_of(buffer))
    end)

    it("is not truncated when the hits just fit", function()
      add_row(16)
      local hits = world:overlap_sphere({ 0, 0, 0 }, 30, { into = kipup.hits(16) })
      assert.same({ 16, 16, false }, { #hits, hits.total, hits.truncated })
    end)

    it("makes no garbage", function()
      local row = add_row(20)
      local filter = { into = kipup.hits(16), layers = { "default" }, ignore = { row[1] } }
      local origin, far, sum = vec3(), vec3(30, 0, 0), 0
      local function ask()
        local hits = world:overlap_capsule(origin, far, 1, filter)
        for index = 1, #hits do sum = sum + (hits[index].body and hits[index].distance) end
        sum = sum + world:raycast(origin, far, 30, filter).distance + #world:sweep_all(ball, origin, far, filter)
      end
      collectgarbage("stop")
      ask()
      local before = collectgarbage("count")
      for _ = 1, 100 do ask() end
      local after = collectgarbage("count")
      collectgarbage("restart")
      assert.equal(before, after)
      assert.is_true(sum > 0)
    end)

    it("lets a hit be copied before the next query takes it away", function()
      local body, filter = add_ball(2, 0, 0), { into = kipup.hits(4) }
      local hit = world:raycast({ 0, 0, 0 }, { 1, 0, 0 }, 5, filter)
      local kept = hit:copy()
      assert.is_nil(world:raycast({ 0, 0, 0 }, { -1, 0, 0 }, 5, filter))
      assert.error_matches(function() return hit.body end, "used again")
      assert.same({ body, 1.5 }, { kept.body, kept.distance })
    end)
  end)

  it("returns any number of hits without a buffer", function()
    for x = 100, 1, -1 do add_ball(x, 0, 0) end
    local hits = world:raycast_all({ 0, 0, 0 }, { 1, 0, 0 }, 200)
    assert.same({ 100, 100, false }, { #hits, hits.total, hits.truncated })
    for x, hit in ipairs(hits) do assert.near(x - 0.5, hit.distance, 1e-4) end
  end)

  it("reads one filter the same way in overlaps, rays and sweeps", function()
    local plain, enemy = add_ball(2, 0, 0), add_ball(4, 0, 0, { layer = "enemy", motion = "kinematic" })
    local trigger = add_ball(6, 0, 0, { trigger = true })
    add_ball(8, 0, 0, { enabled = false })
    for _, case in ipairs{
      { nil, { plain, enemy } },
      { { triggers = true }, { plain, enemy, trigger } },
      { { triggers = "include", layers = "default" }, { plain, trigger } },
      { { layers = { "enemy", "ragdoll" } }, { enemy } },
      { { layers = {}, triggers = true }, {} },
      { { kinds = "static" }, { plain } },
      { { kinds = {}, triggers = true }, { trigger } },
      { { ignore = plain }, { enemy } },
      { { ignore = { enemy, plain } }, {} },
    } do
      local filter, expected, from, to = case[1], case[2], { 0, 0, 0 }, { 10, 0, 0 }
      assert.same(expected, bodies_of(world:overlap_sphere(from, 10, world:filter(filter))))
      assert.same(expected, bodies_of(world:overlap_sphere(from, 10, filter)))
      assert.same(expected, bodies_of(world:overlap_box(from, { 20, 1, 1 }, nil, filter)))
      assert.same(expected, bodies_of(world:raycast_all(from, to, 10, filter)))
      assert.same(expected, bodies_of(world:sweep_all(ball, from, to, filter)))
      assert.equal(expected[1], (world:raycast(from, to, 10, filter) or {}).body)
      assert.equal(expected[1], (world:sweep(ball, from, to, filter) or {}).body)
      assert.equal(expected[1], (world:closest_point(from, 10, filter) or {}).body)
      assert.equal(#expected > 0, world:raycast_any(from, to, 10, filter))
      assert.equal(#expected > 0, world:sweep_any(ball, from, to, filter))
      assert.equal(#expected > 0, world:overlap_any(kipup.sphere{ radius = 10 }, from, filter))
    end
  end)

  it("keeps a prepared filter as it was made, through a collection and a save", function()
    local row = {}
    for x = 1, 40 do row[x] = add_ball(x, 0, 0) end
    add_ball(50, 0, 0)
    local options = { ignore = row, into = kipup.hits(4) }
    world.memory.filter = world:filter(options)
    table.remove(row):destroy()
    options.ignore, options.into = nil, nil
    collectgarbage()
    local path = os.tmpname()
    assert(world:save(path))
    local copy <close> = assert(kipup.restore(path))
    os.remove(path)
    for _, each in ipairs{ world, copy } do
      local hits = each:overlap_sphere({ 0, 0, 0 }, 60, each.memory.filter)
      assert.same({ 1, 4, 49.5 }, { hits.total, hits.capacity, hits[1].distance })
    end
    assert.error_matches(function() copy:overlap_sphere({ 0, 0, 0 }, 1, world.memory.filter) end, "another world")
  end)

  it("names a character and its bones in hits, and ignores them as one", function()
    add_floor()
    local character = world:add_character{}
    local filter = { kinds = { "character", "bone" } }
    local standing = world:overlap_sphere({ 0, 1, 0 }, 3, filter)
    assert.same({ 1, character }, { #standing, standing[1].character, standing[1].bone })
    character:go_limp()
    world:step(30)
    local limp = world:overlap_sphere({ 0, 1, 0 }, 3, filter)
    assert.equal(15, #limp)
    for _, hit in ipairs(limp) do assert.same({ character, hit.body }, { hit.character, hit.bone }) end
    assert.equal(1, #world:overlap_sphere({ 0, 1, 0 }, 3, { ignore = character }))
  end)

  it("finds triggers by default in a world that says so", function()
    world = kipup.world{ triggers = true }
    add_ball(0, 0, 0, { trigger = true })
    assert.equal(1, #world:overlap_sphere({ 0, 0, 0 }, 1))
    assert.equal(0, #world:overlap_sphere({ 0, 0, 0 }, 1, { triggers = false }))
  end)

  it("ignores an actor's bodies, however many, and names the actor in hits", function()
    local actor = world:spawn(kipup.behaviour("Door", {}), {})
    for x = 1, 40 do add_ball(x, 0, 0, { actor = actor }) end
    local sold = add_ball(50, 0, 0, { actor = actor })
    sold.actor = nil
    assert.equal(actor, world:raycast({ 0, 0, 0 }, { 1, 0, 0 }, 60).actor)
    assert.same({ sold }, bodies_of(world:overlap_sphere({ 0, 0, 0 }, 60, { ignore = actor })))
    assert.same({}, bodies_of(world:overlap_sphere({ 0, 0, 0 }, 60, { ignore = { actor, sold } })))
  end)

  it("sees a body at its new place only, with no step in between", function()
    for _, motion in ipairs{ "static", "kinematic", "dynamic" } do
      local body = add_ball(0, 0, 0, { motion = motion })
      assert.same({ body }, bodies_of(world:overlap_sphere({ 0, 0, 0 }, 1)))
      body.position = { 9, 0, 0 }
      assert.same({}, bodies_of(world:overlap_sphere({ 0, 0, 0 }, 1)))
      assert.same({ body }, bodies_of(world:overlap_sphere({ 9, 0, 0 }, 1)))
      body:destroy()
      assert.same({}, bodies_of(world:overlap_sphere({ 9, 0, 0 }, 1)))
    end
  end)

  it("reports a sweep that starts inside, with its depth", function()
    add_floor()
    for _, to in ipairs{ { 0, -1, 0 }, { 0, 2, 0 }, { 0, 0.4, 0 } } do
      local hit = world:sweep(ball, { 0, 0.4, 0 }, to)
      assert.same({ 0, true }, { hit.distance, hit.started_inside })
      assert.near(0.1, hit.depth, 1e-6)
      assert_at({ 0, 1, 0 }, hit.normal)
    end
    assert.near(0.1, world:penetrations(ball, { 0, 0.4, 0 })[1].depth, 1e-6)
  end)

  it("ignores a touch that a sweep does not move into", function()
    for x = -5, 5 do add_ball(x, -0.5, 0, { shape = kipup.box{ size = { 1, 1, 1 } } }) end
    add_ball(-5, 0, 5, { shape = kipup.height_field{ heights = ("\0"):rep(4 * 33), columns = 11 } })
    for _, shape in ipairs{ ball, kipup.box{ size = { 1, 1, 1 } } } do
      for _, z in ipairs{ 0, 6 } do
        assert.is_nil(world:sweep(shape, { -4, 0.5, z }, { 4, 0.5, z }))
        assert.is_nil(world:sweep(shape, { -4, 0.5, z }, { 4, 0.6, z }))
        local hit = world:sweep(shape, { -4, 0.5, z }, { 4, 0.4, z })
        assert.near(0, hit.distance, 1e-3)
        assert.is_false(hit.started_inside)
        assert.near(1, world:sweep(shape, { 0, 1.5, z }, { 0, 0.5, z }).distance, 1e-5)
      end
    end
  end)

  it("is blocked from both sides by one-sided triangles, and names the part", function()
    world:add_body{ shape = kipup.mesh{
      vertices = { { -2, -2, 0 }, { 2, -2, 0 }, { 2, 2, 0 }, { -2, 2, 0 } },
      triangles = { { 1, 2, 3 }, { 1, 3, 4 } },
      parts = { { first = 1, object = "wall", material = "brick" }, { first = 2, object = "window" } },
    } }
    for side = -1, 1, 2 do
      local ray = world:raycast({ 1, 0, 3 * side }, { 0, 0, -side }, 9)
      assert.same({ 3, 1, "wall", "brick" }, { ray.distance, ray.triangle, ray.object, ray.material })
      assert_at({ 0, 0, side }, ray.normal)
      local sweep = world:sweep(ball, { -1, 1, 3 * side }, { -1, 1, -3 * side })
      assert.near(2.5, sweep.distance, 1e-5)
      assert.same({ 2, "window" }, { sweep.triangle, sweep.object, sweep.material })
      assert.equal(1, #world:overlap_sphere({ 0, 0, 0.5 * side }, 0.5))
    end
  end)

  it("cannot see along the seam between two boxes", function()
    for x = -0.5, 0.5 do add_ball(x, 0, 0, { shape = kipup.box{ size = { 1, 1, 1 } } }) end
    assert.near(2.5, world:raycast({ 0, 0, 3 }, { 0, 0, -1 }, 9).distance, 1e-6)
  end)

  it("lets a ray leave the surface that it starts on", function()
    add_floor()
    add_ball(50, 0, 0, { shape = kipup.height_field{ heights = { 0, 0, 0, 0 }, columns = 2, cell = 4 } })
    for _, x in ipairs{ 1, 51 } do
      assert.is_nil(world:raycast({ x, 0, 1 }, { 1, 1, 0 }, 5))
      local hit = world:raycast({ x, 0, 1 }, { 0, -1, 0 }, 5)
      assert.same({ 0, false }, { hit.distance, hit.started_inside })
    end
    assert.is_true(world:raycast({ 0, -0.25, 0 }, { 0, 1, 0 }, 5).started_inside)
  end)

  it("turns its shape, and names the child of a compound", function()
    world:add_body{ shape = kipup.compound{ { shape = ball, position = { 0, 9, 0 } }, { shape = ball } } }
    local rod = kipup.capsule{ radius = 0.25, height = 4 }
    local lying = { rotation = kipup.quat.axis_angle({ 0, 0, 1 }, math.pi / 2) }
    assert.near(4.25, world:sweep(rod, { 5, 0, 0 }, { 0, 0, 0 }).distance, 1e-4)
    local hit = world:sweep(rod, { 5, 0, 0 }, { 0, 0, 0 }, lying)
    assert.near(2.5, hit.distance, 1e-4)
    assert.equal(2, hit.child)
    assert_at({ 0.5, 0, 0 }, hit.point)
    assert_at({ 0, 8.5, 0 }, world:closest_point({ 0, 6, 0 }, 10).point)
  end)

  it("names the argument that is wrong", function()
    add_ball(0, 0, 0, { layer = "enemy" })
    local stranger = kipup.world():add_body{ shape = ball }
    local terrain = kipup.height_field{ heights = { 0, 0, 0, 0 }, columns = 2 }
    local function overlap(filter) return function() world:overlap_sphere({ 0, 0, 0 }, 1, filter) end end
    for pattern, call in pairs{
      ["World:overlap_sphere: radius must be from 0"] = function() world:overlap_sphere({ 0, 0, 0 }, -1) end,
      ["center.y must be a finite number"] = function() world:overlap_sphere({ 0, 0 / 0, 0 }, 1) end,
      ["direction must be a direction"] = function() world:raycast({ 0, 0, 0 }, { 0, 0, 0 }, 1) end,
      ["must be a sphere, a capsule, a box or a hull"] = function() world:sweep(terrain, { 0, 0, 0 }, { 1, 0, 0 }) end,
      ['no layer "enemey" %(did you mean "enemy"'] = overlap{ layers = "enemey" },
      ['unknown option "layer" %(did you mean "layers"'] = overlap{ layer = "enemy" },
      ["layers must be a list"] = overlap{ layers = { enemy = true } },
      ["belongs to another world"] = overlap{ ignore = { stranger } },
      ["a Body, a Character or an Actor, got 3"] = overlap{ ignore = 3 },
      ["into must be a buffer"] = overlap{ into = {} },
      ['unknown option "onto"'] = overlap{ onto = kipup.hits(1) },
      ["the world is closed"] = function()
        local other = kipup.world()
        other:overlap_sphere({ 0, 0, 0 }, 1, setmetatable({}, { __index = function() other:close() end }))
      end,
    } do
      assert.error_matches(call, pattern)
    end
  end)
end)
