-- A short match, whose messages are the seeds of the two network targets. No socket is involved.
local codec = require "kipup.network.codec"
local kipup = require "kipup"
local mutations = require "spec.fuzz.mutations"

local match = { TICKS = 12 }

local Person = kipup.behaviour("Person", { profile = {}, memory = { bag = { 1, "two" } }, start = "idle" })
Person:state("idle", function() end)

local function ignore() end

local rules = { replicate = { "bag" }, on_server = { shout = ignore }, on_client = { cheer = ignore } }
function rules.join(world) return world:spawn(Person) end
function rules.control(character, input) character:move(input:vector "move" * 4) end

match.game = { network = rules }

function match.game.level(world)
  world:add_body { shape = kipup.box { size = { 20, 1, 20 } }, position = { 0, -0.5, 0 } }
  world:add_body { shape = kipup.sphere { radius = 1 }, position = { 5, 0, 0 } }
  local shape = kipup.compound { { shape = kipup.box { size = { 1, 1, 1 } } } }
  world:add_body { shape = shape, position = { 2, 1, 0 }, motion = "dynamic" }
end

-- What the server's game does. It is the same whatever the client says.
function match.direct(server, tick)
  local player = server.players[1]
  local character = player and player.actor and player.actor.character
  if not character then return end
  if tick == 4 then
    character:play "swing"
    player:send("cheer", player.actor, kipup.quat.identity, { 1.5 })
    server.world:bodies()[2]:destroy()
  end
  if tick == 5 then character:go_limp { impulse = { 50, 0, 0 } } end
  if tick == 11 then character:stand_up { position = { 0, 0, 0 } } end
end

-- The messages that go one way, with an empty one at the end of each tick.
function match.transcript(toward_server)
  local link, messages = kipup.simulated_link(), {}
  function link.intercept(bytes, _, to_server)
    if to_server == toward_server then messages[#messages + 1] = bytes end
    return bytes
  end
  local server = link:serve(kipup.world { on_error = "raise" }, { game = match.game })
  local client = link:join(kipup.world { on_error = "raise" }, { game = match.game })
  for tick = 1, match.TICKS do
    client.world.input:set("move", { tick / 20, 0, 0 })
    client.world.input:tap "jump"
    if tick == 5 then client:send("shout", client.actor, "hey", -1) end
    match.direct(server, tick)
    link:step()
    messages[#messages + 1] = ""
  end
  return mutations.join(messages)
end

-- A transport that delivers a transcript, and sends nowhere.
function match.playback(bytes)
  local messages, given = mutations.split(bytes), -1
  local transport = { send = ignore, disconnect = ignore, flush = ignore, close = ignore }
  function transport.receive()
    given = given + 1
    if given == 0 then return "connect", 1 end
    if messages[given] and messages[given] ~= "" then return "message", 1, messages[given] end
  end
  return transport
end

local function change_message(bytes)
  local contents = bytes:find "^[ME]" and codec.decode_table(bytes, 2)
  local changed = contents and codec.encode(mutations.within(contents))
  if changed then return bytes:sub(1, 1) .. changed end
  if math.random(2) == 1 or #bytes < 2 then return mutations.packed_number(bytes) end
  local at = math.random(2, #bytes) -- Snapshots and reports are streams of bits.
  return bytes:sub(1, at - 1) .. string.char(bytes:byte(at) ~ 1 << math.random(0, 7)) .. bytes:sub(at + 1)
end

function match.mutate(bytes) return mutations.one_part(bytes, change_message) end

return match
