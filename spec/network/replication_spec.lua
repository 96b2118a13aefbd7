local kipup = require "kipup"
local match = require "spec.support.match"

local BAD = { delay = 0.1, jitter = 0.02, loss = 0.1, duplication = 0.05, reordering = 0.05 }
local EMPTY_SNAPSHOT = 14 -- Bytes: the letter, three numbers, and the closing bit.

local function watch_snapshots(game)
  local sizes = {}
  function game.link.intercept(bytes)
    if bytes:sub(1, 1) == "S" then sizes[#sizes + 1] = #bytes - EMPTY_SNAPSHOT end
    return bytes
  end
  return sizes
end

describe("a client", function()
  it("that joins while someone is down sees the same mode and pose", function()
    local game <close> = match.new { clients = 0, link = { delay = 0.05 } }
    local npc = game.world:spawn(match.Person, { position = { 0, 0, 5 }, tag = "victim" })
    npc.character:go_limp { impulse = { 150, 0, 0 } }
    assert(game.link:run_until(function() return npc.character.ragdoll.asleep end, 8))
    game.link:run(0.1)
    local client = game:connect()
    local copy = game.link:run_until(function() return client.world:actor { tag = "victim" } end, 1)
    assert.equal("ragdoll", copy.character.mode)
    assert.is_true(copy.character.ragdoll.asleep)
    assert.near(0, match.farthest(match.bones(npc.character), match.bones(copy.character)), 0.01)
  end)

  it("that joins during a get-up sees the rest of it", function()
    local game <close> = match.new { clients = 0 }
    local npc = game.world:spawn(match.Person, { position = { 0, 0, 5 }, tag = "victim" })
    npc.character:go_limp { impulse = { 150, 0, 0 } }
    npc:switch "rising"
    assert(game.link:run_until(function() return npc.character.mode == "getting_up" end, 8))
    game.link:run(0.4)
    local client = game:connect()
    local copy = game.link:run_until(function() return client.world:actor { tag = "victim" } end, 1)
    assert.equal("getting_up", copy.character.mode)
    game.link:run(4)
    assert.equal("standing", copy.character.mode)
    assert.near(0, copy.position:distance(npc.position), 0.002)
  end)

  it("agrees on where a ragdoll rests over a bad link, last packets lost too, and then pays nothing for it", function()
    for seed = 1, 3 do
      local game <close> = match.new { link = { delay = 0.1, loss = 0.1, seed = seed }, clients = 2 }
      local owner, actor = game:lend()
      assert(game.link:run_until(function() return actor.character.ragdoll.asleep end, 10))
      game.link.loss = 1
      game.link:run(0.3)
      game.link.loss = 0.1
      game.link:run(1.5)
      local onlooker = game:copy(game:player(2), actor).character
      assert.near(0, onlooker.focus:distance(actor.character.focus), 0.02)
      assert.near(0, owner.actor.character.focus:distance(actor.character.focus), 0.02)
      local sizes = watch_snapshots(game)
      game.link:run(1)
      assert.equal(0, math.max(table.unpack(sizes)))
      assert.same({}, game.violations)
    end
  end)

  it("is sent a falling ragdoll in under 80 bytes a snapshot, true to 1 cm", function()
    local game <close> = match.new { link = { delay = 0.1 } }
    local npc = game.world:spawn(match.Person, { position = { 0, 2, 5 } })
    game.link:step(3)
    npc.character:go_limp { impulse = { 250, 100, 0 }, at = { 0, 3.6, 5.1 } }
    local sizes, total, mirrored = watch_snapshots(game), 0, kipup.world()
    local mirror, stand_in = require("kipup.core").new_mirror(mirrored, 0), mirrored:add_character()
    while not npc.character.ragdoll.asleep do
      game.link:step(3 - game.world.tick % 3)
      local catalogue = game.server.catalogue
      assert(mirror:add(0, stand_in, catalogue.publisher:describe(catalogue.ids[npc])))
      assert.near(0, match.farthest(match.bones(npc.character), match.bones(stand_in)), 0.01)
    end
    for _, size in ipairs(sizes) do total = total + size end
    assert.is_true(#sizes > 20 and total / #sizes < 80)
  end)

  it("sees a steady walk as steady, through jitter and loss", function()
    local game <close> = match.new { link = BAD }
    local client, npc = game:player(), game.world:spawn(match.Person, { position = { 0, 0, 5 } })
    npc:task(function() npc:walk_to({ 50, 0, 5 }, { speed = 3 }) end)
    game.link:run(2)
    local copy, uneven = game:copy(client, npc), 0
    for _ = 1, 300 do
      local before = copy.position.x
      game.link:step()
      local speed = (copy.position.x - before) * 60
      assert.is_true(speed >= 0 and speed < 9)
      if math.abs(speed - 3) > 0.3 then uneven = uneven + 1 end
    end
    assert.is_true(uneven < 45)
    assert.near(3 * (0.11 + 7 / 60), npc.position.x - copy.position.x, 0.2)
  end)

  it("gets props of any shape, and loses them when they go", function()
    local game <close> = match.new { link = BAD }
    local client, ball = game:player(), kipup.sphere { radius = 0.3 }
    local handle = kipup.box { size = { 1, 0.2, 0.2 } }
    local shape = kipup.compound { { shape = ball }, { shape = handle, position = { 0.5, 0, 0 } } }
    local prop = game.world:add_body { shape = shape, position = { 0, 2, 5 }, motion = "dynamic", name = "mace" }
    prop.angular_velocity = { 1, 2, 3 }
    game.link:run(1)
    prop.angular_damping = 20
    assert(game.link:run_until(function() return prop.asleep end, 10))
    game.link:run(1)
    local copy = game:copy(client, prop)
    assert.same({ "mace", "compound", shape.volume }, { copy.name, copy.shape.kind, copy.shape.volume })
    assert.near(0, copy.position:distance(prop.position), 0.001)
    assert.near(0, copy.rotation:angle(prop.rotation), 0.001)
    prop:destroy()
    game.link:run(1)
    assert.is_false(copy.alive)
  end)

  it("follows changes to the level, also those from before it joined", function()
    local game <close> = match.new()
    game.world:raycast({ 0, 1, 0 }, { -1, 0, 0 }, 2, { kinds = { "static" } }).body.position = { -1.6, 1.5, 0 }
    game.link:run(0.3)
    game:join()
    for _, client in ipairs(game.link.clients) do
      assert.near(1.55, client.world:raycast({ 0, 1, 1 }, { -1, 0, 0 }, 2).distance, 0.002)
    end
  end)

  it("is kept within its bandwidth, and hears more often of what is near", function()
    local game <close> = match.new { server = { bandwidth = 8000 } }
    local client, player = game:player()
    local ball, balls = kipup.sphere { radius = 0.1 }, {}
    for index = 1, 200 do
      balls[index] = game.world:add_body { shape = ball, position = { index / 2, 5, 3 }, motion = "kinematic" }
      balls[index].velocity = { 0, 1, 0 }
    end
    game.link:run(4) -- Introducing them overdraws the budget, and that is paid back first.
    local sent, behind = player.bytes_sent, { [1] = 0, [200] = 0 }
    for _ = 1, 240 do
      game.link:step()
      for index in pairs(behind) do
        behind[index] = behind[index] + (balls[index].position.y - game:copy(client, balls[index]).position.y) / 240
      end
    end
    assert.near(7700, (player.bytes_sent - sent) / 4, 300)
    assert.is_true(behind[1] < 0.2 and behind[200] > 2 * behind[1] and behind[200] < 1.5)
  end)

  it("sees states, and only the chosen fields of memory", function()
    local game <close> = match.new { link = BAD, clients = 2 }
    local client, _, actor = game:player()
    local other = select(3, game:player(2))
    actor.memory.hp, actor.memory.secret, actor.memory.bag = 40, "x", { gold = 1, from = other }
    actor:switch "dead"
    game.link:run(1)
    actor.memory.bag.gold = 2
    game.link:run(1)
    assert.equal("dead", client.actor.state)
    assert.same({ 40, 2 }, { client.actor.memory.hp, client.actor.memory.bag.gold })
    assert.equal(game:copy(client, other), client.actor.memory.bag.from)
    assert.is_nil(client.actor.memory.secret)
    assert.equal(2, game:copy(game:join(), actor).memory.bag.gold)
  end)

  it("plays the clips that the server's scripts play", function()
    local game <close> = match.new()
    local client, _, actor = game:player()
    actor.character:play("swing", { speed = 0.5 })
    game.link:run(0.6)
    assert.near(0, client.actor.character:bone("right_hand"):distance((actor.character:bone "right_hand")), 0.1)
    assert.is_true(client.actor.character:bone("right_hand").y > 1)
  end)

  it("trades events with the server, once each and in order", function()
    local heard = {}
    local game <close> = match.new { link = BAD, network = {
      on_server = { ping = function(player, ...) player:send("pong", player.actor, ...) end },
      on_client = { pong = function(client, actor, number, gap, text, place)
        heard[#heard + 1] = actor == client.actor and gap == nil and text == "os.exit()\0é" and place.y == 1 and number
      end },
    } }
    for number = 1, 5 do assert(game:player():send("ping", number, nil, "os.exit()\0é", kipup.up)) end
    game.link:run(2)
    assert.same({ 1, 2, 3, 4, 5 }, heard)
    assert.error_matches(function() game:player():send("ping", { run = print }) end, "argument %[1%].run is a function")
  end)
end)
