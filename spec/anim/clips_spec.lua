local cast = require "spec.support.cast"
local kipup = require "kipup"
local scenery = require "spec.support.scenery"

local vec3, quat = kipup.vec3, kipup.quat

-- A post with two arms, each of which has a tip 1 m out that rides along.
local skeleton = kipup.skeleton {
  { name = "post", position = { 0, 1, 0 } },
  { name = "left", parent = "post" },
  { name = "left_tip", parent = "left", position = { 0, 0, -1 } },
  { name = "right", parent = "post" },
  { name = "right_tip", parent = "right", position = { 0, 0, -1 } },
}
local rig = kipup.rig { skeleton = skeleton, bones = { { name = "post", from = { 0, 1, 0 }, radius = 0.2, mass = 9 } } }
local Post = kipup.behaviour("Post", { profile = kipup.profile {}, character = { rig = rig } })

local function yaw(angle) return quat.axis_angle(kipup.up, angle) end

-- Both arms go from one angle to another in a second.
local function sweep(from, to, events)
  local track = { rotations = { { 0, yaw(from) }, { 1, yaw(to) } } }
  return kipup.clip { skeleton = skeleton, name = "sweep", tracks = { left = track, right = track }, events = events }
end

local function post(hz)
  local world = scenery.stage({ hz = hz }).world
  local actor = world:spawn(Post, { position = { 0, 0.005, 0 } })
  return actor.character, world, actor
end

local function angle_of(character, arm)
  return character.forward:signed_angle(character:bone(arm .. "_tip") - character:bone "post", kipup.up)
end

describe("a clip", function()
  it("turns at a steady rate between keys, and holds outside them", function()
    local clip = sweep(0, 3)
    for time, angle in pairs { [-1] = 0, [0.1] = 0.3, [0.75] = 2.25, [5] = 3 } do
      assert.near(0, clip:sample(time)[2].rotation:angle(yaw(angle)), 1e-3)
    end
    assert.equal(vec3(0, 1, 0), clip:sample(0.5)[1].position)
  end)

  it("plays at its speed from its start, and fades out at its end", function()
    local character, world = post()
    local clip = character:play(sweep(0, 2), { fade = 0, speed = 2, from = 0.25 })
    world:run(0.25)
    assert.near(1.5, angle_of(character, "left"), 1e-3)
    assert.equal(clip, (character:playing()))
    world:run(0.4)
    assert.same({ 0 }, { angle_of(character, "left"), character:playing() })
  end)

  it("cross-fades without showing what lies beneath", function()
    local character, world = post()
    character:play(sweep(1, 1), { fade = 0, hold = true })
    character:play(sweep(2, 2), { fade = 0.5, hold = true })
    world:run(0.25)
    assert.near(1.5, angle_of(character, "left"), 1e-3)
    world:run(3)
    assert.near(2, angle_of(character, "left"), 1e-3)
  end)

  it("covers lower layers by its weight, on the bones of its mask", function()
    local character = post()
    character:play(sweep(2, 2), { fade = 0, layer = 3, weight = 0.5, mask = "post", except = { "right" } })
    character:play(sweep(1, 1), { fade = 0 })
    assert.near(1.5, angle_of(character, "left"), 1e-3)
    assert.near(1, angle_of(character, "right"), 1e-3)
    character:stop { layer = 3, fade = 0 }
    assert.near(1, angle_of(character, "left"), 1e-3)
  end)

  it("keeps the newest of more clips than a character can hold", function()
    local character, world = post()
    for count = 1, 30 do
      character:play(sweep(count / 10, count / 10), { hold = true, layer = count % 11 })
    end
    character:play(sweep(-1, -1), { hold = true, layer = 20 })
    world:run(0.5)
    assert.near(-1, angle_of(character, "left"), 1e-3)
  end)

  for _, hz in ipairs { 10, 60, 144 } do
    it("tells of each event once a loop, at " .. hz .. " Hz", function()
      local character, world = post(hz)
      local heard = {}
      world:on("animation", function(_, event) heard[#heard + 1] = event end)
      character:play(sweep(0, 1, { first = 0, step = { 0.5, 0.25 }, last = 1 }), { loop = true })
      world:run(2.2)
      assert.equal("first step step last first step step last first", table.concat(heard, " "))
    end)
  end

  it("can be waited for", function()
    local character, _, actor = post()
    local function wait_for(event) return { cast.perform(actor, function() return actor:wait_for_clip(event) end) } end
    local clip = sweep(0, 1):with_events { hit = 0.5, also = 0.5 }
    character:play(clip)
    assert.same({ 30, true }, wait_for "hit")
    character:play(clip)
    assert.same({ 60, true }, wait_for())
    character:play(clip)
    actor:task(function()
      actor:wait(0.1)
      character:go_limp()
    end)
    assert.equal("interrupted", wait_for("hit")[3])
  end)

  it("hands its root motion to the character, which walls still stop", function()
    local stride = { positions = { { 0, { 0, 1, 0 } }, { 1, { 0, 1, -2 } } } }
    local character, world = post()
    character.forward = kipup.right
    character:play(kipup.clip { skeleton = skeleton, tracks = { post = stride } }, { root_motion = true, loop = true })
    world:run(2.5)
    assert.near(0, character.position:distance { 5, 0, 0 }, 0.01)
    assert.near(0, character:bone("post"):distance { 5, 1, 0 }, 0.01)
    world:add_body { shape = kipup.box { size = { 1, 4, 4 } }, position = { 6.5, 0, 0 } }
    world:run(2)
    assert.near(5.645, character.position.x, 0.01)
  end)

  it("can turn the character too", function()
    local turn = { rotations = { { 0, yaw(0) }, { 1, yaw(1.5) } } }
    local character, world = post()
    character:play(kipup.clip { skeleton = skeleton, tracks = { post = turn } }, { root_motion = "both", hold = true })
    world:run(2)
    assert.near(0, character.rotation:angle(yaw(1.5)), 2e-3)
    assert.near(0, angle_of(character, "left"), 1e-3)
  end)

  it("is refused with the cause", function()
    local function make(tracks, events)
      return function() kipup.clip { skeleton = skeleton, name = "bad", tracks = tracks, events = events } end
    end
    local backwards = { positions = { { 1, kipup.zero }, { 0.5, kipup.zero } } }
    assert.error_matches(make { lefft = {} }, 'no bone "lefft" %(did you mean "left"')
    assert.error_matches(make { left = backwards }, 'clip "bad": bone "left": a key at 0.5 s follows one at 1 s')
    assert.error_matches(make { left = { rotations = { { 0, 3 } } } }, "left.rotations%[1%] must be a quat")
    assert.error_matches(make({}, { late = 2 }), 'event "late": time must be from 0 to 0')
    local person = scenery.stage():character { 0, 0, 0 }
    assert.error_matches(function() person:play(sweep(0, 1)) end, "made for another skeleton")
    assert.error_matches(function() person:play "swign" end, 'did you mean "swing"')
    assert.error_matches(function() person:play("swing", { mask = "chets" }) end, 'did you mean "chest"')
  end)
end)

describe("a host's pose", function()
  it("is written within parents and read back in the world, as lists or in bulk", function()
    local character = post()
    character.position, character.forward = vec3(3, 0, 0), kipup.right
    character:set_pose(sweep(0, 1):sample(0.5))
    local expected = vec3(3 + math.cos(0.5), 1, -math.sin(0.5))
    assert.near(0, character:pose()[3].position:distance(expected), 1e-3)
    assert.near(expected.z, select(3, ("=fff"):unpack(character:read_pose(), 2 * 28 + 1)), 1e-3)
    character:set_pose(nil)
    assert.near(0, angle_of(character, "left"), 1e-6)
    assert.error_matches(function() character:write_pose(("\0"):rep(28)) end, "has 1 bones, and the skeleton has 5")
    assert.error_matches(function() character:write_pose(("\0"):rep(140)) end, 'bone "post": rotation')
  end)

  it("is kept by the bones that ride along on a limp body", function()
    local character, world = post()
    character:play(sweep(1, 1), { fade = 0 })
    character:go_limp { impulse = { 20, 0, 0 } }
    world:run(1)
    local _, turn = character:bone "post"
    assert.is_true(turn:angle(quat.identity) > 0.2)
    assert.near(0, select(2, character:bone "left"):angle(turn * yaw(1)), 1e-3)
  end)
end)

describe("the built-in gait", function()
  it("crouches with the capsule, so that going limp under a low roof puts nothing through it", function()
    local stage = scenery.stage()
    local character = stage:character { 0, 0, 0 }
    local head = character.ragdoll:bone "head"
    character:crouch()
    for _, speed in ipairs { 0, 1 } do
      stage:walk(character, { 0, 0, -speed }, 0.7)
      assert.near(character.height - 0.05, select(2, head:bounds()).y, 0.06)
    end
  end)

  it("keeps the foot that is down from sliding, at a walk and at a run", function()
    for _, speed in ipairs { 1.2, 1.6, 4, 6 } do
      local stage = scenery.stage()
      local character = stage:character { 0, 0, 30 }
      stage:walk(character, { 0, 0, -speed }, 1)
      local foot, slid, ticks = character.ragdoll:bone "left_foot", 0, 0
      local before = foot.position
      stage:walk(character, { 0, 0, -speed }, 2, function()
        if math.max(foot.position.y, before.y) < 0.056 then
          slid, ticks = slid + foot.position.z - before.z, ticks + 1
        end
        assert.is_true(foot:bounds().y > -0.015)
        before = foot.position
      end)
      assert.near(0, slid / ticks * 60 / speed, 0.1)
    end
  end)
end)
