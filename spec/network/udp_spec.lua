local kipup = require "kipup"
local Folder = require "spec.support.folder"
local files = require "kipup.files"
local match = require "spec.support.match"

local describe_if_built = pcall(require, "kipup_net") and describe or pending

-- The duel, with clients that walk up to the other player and strike, the first one first.
local GAME = [[
  local kipup = require "kipup"
  local duel = require "duel"
  local game = { start = duel.start, network = duel.network }
  function game.level(world, args)
    duel.level(world)
    if not args[1] then
      return world:task(function()
        world:wait_until(function() return world.server.joins == 2 and not world.server.players[1] end)
        world:send "quit"
      end)
    end
    world:task(function()
      world:wait_until(function() return world.client.actor and #world:actors() == 2 end)
      local me = world.client.actor
      local other = world:actors()[1] == me and world:actors()[2] or world:actors()[1]
      local function strike()
        while other.character.mode == "standing" do
          local way = (other.position - me.position):level()
          world.input:set("move", way:normalized() * (way:length() > 1.1 and 1 or 0.01))
          if way:length() < 1.2 and not me.invulnerable then world.input:tap "attack" end
          world:wait()
        end
        world.input:set("move", false)
        world:wait(0.3)
        print(("%s knocked the other down to %d"):format(args[1], other.memory.hp))
      end
      local function fall()
        world:wait_until(function() return world.client:owns(me) end)
        print(args[1] .. " simulates its own fall")
      end
      if args[1] == "first" then
        strike() fall() world:wait(0.5)
      else
        fall() world:wait_until(function() return me.state == "ready" end) strike()
      end
      world:send "quit"
    end)
  end
  return game
]]

local SERVE = [[
  "$KIPUP" serve game.lua --listen 127.0.0.1:0 --ticks 2400 --token sesame -q > server.txt &
  server=$!
  for try in $(seq 200); do
    port=$(sed -n 's/^listening on .*://p' server.txt); [ -n "$port" ] && break; sleep 0.05
  done
  join() { "$KIPUP" run game.lua --connect 127.0.0.1:$port --ticks 2100 -q "$@"; echo "status $?"; }
]]

describe_if_built("over UDP on loopback", function()
  it("a server and two clients, as processes, knock each other down #slow", function()
    local folder = Folder.new { ["game.lua"] = GAME }
    finally(function() folder:remove() end)
    for _, name in ipairs { "duel.lua", "guard/fighter.lua" } do
      folder:write(name, files.read("examples/" .. name, 1000000))
    end
    local output, status = folder:shell(SERVE .. [[
      join --token wrong -- stranger
      join --token sesame -- first & first=$!
      join --token sesame -- second
      wait $first; wait $server; status=$?; cat server.txt; exit $status]])
    assert.equal(0, status, output)
    assert.matches("kipup: the server needs a join token.*status 1", output)
    for _, name in ipairs { "first", "second" } do
      assert.matches(name .. " knocked the other down to [57]", output)
      assert.matches(name .. " simulates its own fall", output)
    end
    assert.equal(2, select(2, output:gsub("status 0", "")), output)
    assert.not_matches("was refused", output)
  end)

  it("a message far over the limit is dropped, and the others play on", function()
    local transport, game = assert(kipup.listen { port = 0 }), match.game()
    local server <close> = kipup.world():serve { transport = transport, game = game }
    local function connect()
      return kipup.world():join { transport = kipup.connect { port = transport:port() }, game = game }
    end
    local honest <close> = connect()
    local vandal <close> = connect()
    local function run(ticks)
      for _ = 1, ticks do
        for _, endpoint in ipairs { honest, vandal, server } do endpoint.world:step() end
      end
    end
    run(30)
    vandal.transport:send(1, ("E"):rep(5000), true)
    vandal.transport:send(1, ("E"):rep(100000), true)
    honest.world.input:set("move", { 0, 0, 1 })
    run(60)
    assert.equal(1, server.dropped.oversized)
    assert.near(4, honest.actor.position.z, 0.01)
    assert.equal(0, honest.corrections)
  end)

  it("a port that is taken gives the cause", function()
    local first <close> = assert(kipup.listen { port = 0 })
    local second, code, detail = kipup.listen { port = first:port() }
    assert.same({ nil, "io" }, { second, code })
    assert.matches("cannot listen on 127.0.0.1:%d+: Address already in use", detail)
  end)
end)
