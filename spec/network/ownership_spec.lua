local match = require "spec.support.match"

local LAGGY = { delay = 0.05 }

describe("the owner of a ragdoll", function()
  it("is its client for a living player, and the server for an NPC or a corpse", function()
    local game <close> = match.new { link = LAGGY }
    local npc = game.world:spawn(match.Person, { position = { 0, 0, 5 } })
    npc.character:go_limp()
    local client, actor = game:lend()
    assert.equal(actor.player, game.server:owner_of(actor))
    assert.is_nil(game.server:owner_of(npc))
    actor:switch "dead"
    game.link:run(0.2)
    assert.is_nil(game.server:owner_of(actor))
    assert.is_false(client:owns(client.actor))
  end)

  it("may fall through a wall whose layer ragdolls do not collide with", function()
    local game <close> = match.new { link = LAGGY }
    for _, world in ipairs { game.world, game:player().world } do
      world:bodies()[2].layer = "curtain"
      world:set_layers_collide("curtain", "ragdoll", false)
    end
    local _, actor = game:lend(1, { -300, 0, 0 })
    game.link:run(1)
    assert.same({}, game.violations)
    assert.is_true(actor.character.focus.x < -1)
  end)

  it("is the server again once the player has another actor", function()
    local game <close> = match.new { link = LAGGY }
    local _, actor = game:lend()
    actor.player.actor = game.world:spawn(match.Person, { position = { 0, 0, 5 } })
    game.link:step()
    assert.is_nil(game.server:owner_of(actor))
  end)

  it("follows the game's own rule", function()
    local nearest
    local game <close> = match.new { network = { owner = function() return nearest end } }
    local client, player = game:player()
    local npc = game.world:spawn(match.Person, { position = { 0, 0, 5 } })
    nearest = player
    npc.character:go_limp()
    game.link:run(0.3)
    assert.is_true(client:owns(game:copy(client, npc)))
  end)

  it("changes at least a tick after going limp, with a new epoch and no jump in the pose anywhere", function()
    local game <close> = match.new { link = LAGGY, clients = 2 }
    local client, _, actor = game:player()
    local views = { actor.character, client.actor.character, game:copy(game:player(2), actor).character }
    local epochs = {}
    client.world.input:set("move", { 0, 0, 0.5 })
    for fall = 1, 2 do
      game.link:run(0.5)
      actor.character:go_limp { impulse = { 100, 0, 0 } }
      game.link:step()
      assert.is_nil(game.server:owner_of(actor))
      local before = {}
      for _ = 1, 90 do
        for index, character in ipairs(views) do
          local now = match.bones(character)
          assert.is_true(match.farthest(now, before[index] or now) < 12 / 60) -- A falling hand's speed.
          before[index] = now
        end
        game.link:step()
      end
      epochs[fall] = select(2, game.server:owner_of(actor))
      actor:switch "rising"
      assert(game.link:run_until(function() return actor.state == "idle" end, 10))
    end
    assert.same({ 1, 2 }, epochs)
    assert.same({}, game.violations)
  end)

  it("feels a second blow that the server deals", function()
    local game <close> = match.new { link = LAGGY }
    local client, actor = game:lend()
    assert(game.link:run_until(function() return actor.character.ragdoll.asleep end, 8))
    local rest = client.actor.character.focus
    actor.character:go_limp { impulse = { 0, 200, 250 } }
    game.link:run(1.5)
    assert.is_true(client.actor.character.focus.z > rest.z + 1)
    assert.is_true(client:owns(client.actor))
  end)

  it("gets up when the server says, and then walks again", function()
    local game <close> = match.new { link = LAGGY }
    local client, actor = game:lend()
    actor:switch "rising"
    assert(game.link:run_until(function() return client.actor.character.mode == "getting_up" end, 8))
    assert(game.link:run_until(function() return actor.state == "idle" end, 8))
    game.link:run(0.3)
    assert.equal("standing", client.actor.character.mode)
    assert.near(0, client.actor.position:distance(actor.position), 0.01)
    client.world.input:set("move", { 0, 0, 1 })
    game.link:step(2)
    assert.near(4, client.actor.character.velocity.z, 0.01)
  end)

  it("leaves the server to carry on from the last good state when it disconnects in mid-fall", function()
    local game <close> = match.new { link = LAGGY, network = { leave = function() end } }
    local client, actor = game:lend(1, { 200, 300, 0 })
    game.link:run(0.4)
    client:close()
    local before = actor.character.focus
    repeat
      game.link:step()
      assert.is_true(actor.character.focus:distance(before) < 0.35)
      before = actor.character.focus
    until not game.server:owner_of(actor)
    assert.near(200 / 70, actor.character.ragdoll.velocity.x, 0.6)
    assert(game.link:run_until(function() return actor.character.ragdoll.asleep end, 8))
    assert.is_true(actor.character.focus.y < 0.3)
  end)

  it("loses it after a second of silence", function()
    local game <close> = match.new { link = LAGGY }
    local _, actor = game:lend()
    function game.link.intercept(bytes) return bytes:sub(1, 1) ~= "R" and bytes or nil end
    game.link:run(1.2)
    assert.is_nil(game.server:owner_of(actor))
  end)
end)

describe("a cheating owner", function()
  -- A report is "R", the entity at byte 2, the epoch at 4, the tick at 8 and the pelvis at 12.
  local function overwrite(at, bytes)
    return function(report) return report:sub(1, at - 1) .. bytes .. report:sub(at + #bytes) end
  end

  local function shift_pelvis(x)
    return function(report) return overwrite(12, ("<f"):pack(("<f"):unpack(report, 12) + x))(report) end
  end

  local function refused_as(code, forge, prepare)
    local game <close> = match.new { link = LAGGY, clients = 2, server = { owner_limits = { reach = 1 } } }
    local client, actor = game:lend(1, { 0, 0, 30 })
    game.link:run(0.6)
    if prepare then forge = prepare(game, client) or forge end
    function game.link.intercept(bytes) return forge and bytes:sub(1, 1) == "R" and forge(bytes) or bytes end
    game.link:run(3)
    assert.equal(code, game.violations[1])
    assert.is_true(game.server.dropped[code] >= 1)
    assert.is_nil(game.server:owner_of(actor))
    assert.is_false(client:owns(client.actor))
    assert.near(0, match.farthest(match.bones(actor.character), match.bones(client.actor.character)), 0.05)
    return actor.character.focus
  end

  it("is refused NaN", function() refused_as("not_finite", overwrite(12, ("<f"):pack(0 / 0))) end)

  it("is refused a jump of 50 m", function() assert.is_true(refused_as("too_fast", shift_pelvis(50)).x < 2) end)

  it("is refused a pose through a wall, however slowly it goes", function()
    local way = 0
    local pelvis = refused_as("through_wall", function(report)
      way = way - 0.1
      return shift_pelvis(way)(report)
    end)
    assert.is_true(pelvis.x > -0.55)
  end)

  it("is refused a slide beyond its reach", function()
    local way = 0
    refused_as("out_of_reach", function(report)
      way = way + 0.29
      return shift_pelvis(way)(report)
    end)
  end)

  it("is refused a limb that is torn off", function()
    refused_as("joint_gap", nil, function(_, client)
      local hand = client.actor.character.ragdoll:bones()[6]
      client.world:observe("before_tick", function()
        if client:owns(client.actor) then hand.position = hand.position + { 0, 3, 0 } end
      end)
    end)
  end)

  it("is refused an old epoch", function() refused_as("old_epoch", overwrite(4, ("<I4"):pack(0))) end)

  it("is refused somebody else's ragdoll", function()
    refused_as("not_owner", nil, function(game)
      local other = select(3, game:player(2))
      other:switch "dead"
      other.character:go_limp()
      return overwrite(2, ("<I2"):pack(game.server.catalogue.ids[other]))
    end)
  end)
end)
