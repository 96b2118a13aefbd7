-- The client: it shows the server's world a little late, and its own player's character at once.
local check = require "kipup.check"
local codec = require "kipup.network.codec"
local core = require "kipup.core"
local endpoints = require "kipup.network.endpoint"
local frames = require "kipup.network.frames"
local inputs = require "kipup.input"
local messages = require "kipup.network.messages"
local protocol = require "kipup.network.protocol"
local replicas = require "kipup.network.replicas"

local clients = {}

local MOST_FRAMES = 16 -- Each input packet repeats this many, so that no single loss costs a frame.
local FRAME_BYTES = 1100
local REPORT_SECONDS = 0.05 -- However rare snapshots are, an owner must not seem silent.
local LEAST_TELEPORT = 3 -- Metres. Prediction explains less.
local MOST_EVENTS_A_TICK = 100000

---@class kipup.ClientOptions
---@field transport kipup.Transport
---@field game? string|table The game file, or what it would return. Only its `level` is run.
---@field args? any[] For `level`.
---@field token? string
---@field name? string At most 64 bytes.
---@field delay? number Seconds by which the server's world is shown late; two snapshots and a tick by default.

local OPTIONS = {
  transport = endpoints.check_transport,
  game = endpoints.check_game,
  args = check.table,
  token = check.string,
  name = check.string,
  delay = check.between(0, 1),
}

---A world that follows a server's. Stepping the world runs it, and `world.input` is the player's.
---@class kipup.Client: kipup.Endpoint
---@field status "connecting"|"joined"|"closed"
---@field code? string Why it is closed: "protocol", "level", "hz", "token", "full", "kicked", "closed", "lost"...
---@field detail? string The same as a sentence.
---@field id? integer Its player's.
---@field actor? kipup.Actor The copy of its player's actor.
---@field corrections integer How often its prediction has been wrong.
---Internal from here on.
---@field options kipup.ClientOptions
---@field peer? integer
---@field level integer
---@field interval integer Ticks between reports.
---@field replicas? kipup.core.Replicas
---@field own_id? integer
---@field predictor? kipup.core.Predictor
---@field predicted? kipup.Character The predictor's, which a newer one may have replaced under the same id.
---@field predicts boolean
---@field input kipup.Input As the server will see it.
---@field frames table<integer, string> The latest, by number.
---@field sequence integer Of the newest frame.
---@field delivered integer The newest frame that the server has.
---@field state_tick integer Of the newest news of its own character.
---@field shown_tick number
---@field leases table<integer, { epoch: integer, reported_asleep: boolean }> By entity.
local Client = { __name = "Client" }
Client.__index = Client

---@param client kipup.Client
---@param code string
---@param detail string
local function finish(client, code, detail)
  if client.closed then return end
  client.status, client.code, client.detail = "closed", code, detail
  endpoints.close(client)
  if not client.world.closed then client.world:send("disconnected", code, detail) end
end

---@param client kipup.Client
---@param id? integer
local function choose_simulator(client, id)
  if not id then return end
  client.replicas.mirror:set_local(id, client.leases[id] ~= nil or id == client.own_id and client.predicts)
end

-- The server's messages that are about this client. The others go to its replicas.
local notices = {}

---@param client kipup.Client
---@param id integer
---@param interval integer
function notices.welcome(client, id, interval)
  local delay = client.options.delay
  client.replicas = replicas.new(client.world, delay and delay * client.world.hz or 2 * interval + 1)
  client.status, client.id, client.interval = "joined", id, math.min(interval, client.world:ticks_in(REPORT_SECONDS))
end

---@param client kipup.Client
---@param id? integer
function notices.you(client, id)
  local former, character = client.own_id, client.replicas.find(id, "C")
  client.own_id, client.actor, client.predicts = character and id, client.replicas.find(id, "A"), false
  client.predicted, client.predictor = character, character and core.new_predictor(client.world, character)
  choose_simulator(client, former)
end

---@param client kipup.Client
---@param id integer
---@param epoch integer
---@param tick integer
---@param velocity kipup.vec3
---@param spin kipup.vec3
---@param place kipup.vec3
function notices.own(client, id, epoch, tick, velocity, spin, place)
  local character = client.replicas.find(id, "C")
  if not character then return end
  client.leases[id] = { epoch = epoch, reported_asleep = false }
  if id == client.own_id then client.predicts, client.state_tick = false, math.max(client.state_tick, tick) end
  choose_simulator(client, id)
  if character.position:distance(place) > LEAST_TELEPORT then character.position = place end
  core.take_lease(character, velocity, spin)
end

---@param client kipup.Client
---@param id integer
---@param reason string
function notices.disown(client, id, reason)
  client.leases[id] = nil
  choose_simulator(client, id)
  client.world:send("disowned", client.replicas.find(id, "A"), reason)
end

---@param client kipup.Client
---@param id integer
---@param velocity kipup.vec3
---@param spin kipup.vec3
function notices.shove(client, id, velocity, spin)
  local character = client.leases[id] and client.replicas.find(id, "C")
  if character then core.shove_ragdoll(character, velocity, spin) end
end

---@param client kipup.Client
---@param name string
---@param ... any
local function obey(client, name, ...)
  if (name == "welcome") == (client.replicas ~= nil) then error("a welcome must come first, and once", 0) end
  local handler = notices[name] or client.replicas[name]
  handler(notices[name] and client or client.replicas, ...)
end

-- Each reads one kind of message, and returns why it was dropped, if it was.
local readers = {}

---Going on without a reliable message would show a wrong world, so a bad one ends the connection.
---@param client kipup.Client
---@param bytes string
---@return string?
function readers.M(client, bytes)
  local message = codec.decode_table(bytes, 2, client.replicas and client.replicas.find) or {}
  local obeyed, fault = pcall(function() obey(client, messages.read(message)) end)
  if obeyed then return nil end
  finish(client, "malformed", ("the server's message %s failed: %s"):format(core.describe(message[1]), fault))
  return "malformed"
end

---@param client kipup.Client
---@param bytes string
---@return string?
function readers.N(client, bytes)
  local _, code, detail = protocol.read(protocol.REFUSAL, bytes)
  if not code then return "malformed" end
  finish(client, code, detail)
end

---@param client kipup.Client
---@param bytes string
---@return string?
function readers.S(client, bytes) return (select(2, client.replicas.mirror:read(bytes:sub(2)))) end

---@param client kipup.Client
---@param bytes string
---@return string?
function readers.P(client, bytes)
  local _, tick, used, delivered, id, at = protocol.read(protocol.OWN_STATE, bytes)
  if not at then return "malformed" end
  if tick <= client.state_tick then return "replayed" end
  client.state_tick, client.delivered = tick, delivered
  if id ~= client.own_id then return nil end -- It has overtaken the news of a respawn, or been overtaken.
  if not (client.predicted and client.predicted.alive) or client.leases[client.own_id] then return nil end
  client.predicts = at <= #bytes
  choose_simulator(client, client.own_id)
  if not client.predicts then return nil end
  local corrected, fault = client.predictor:correct(used, bytes:sub(at))
  if corrected then client.corrections = client.corrections + 1 end
  return fault
end

---@param client kipup.Client
---@param bytes string
---@return string?
function readers.E(client, bytes)
  local name, arguments = protocol.read_event(bytes, client.replicas.find)
  if not name or not arguments then return "malformed" end
  local handlers = client.rules.on_client
  if not (handlers and handlers[name]) then return "unknown_event" end
  endpoints.call(client, handlers[name], client, table.unpack(arguments, 1, arguments.n))
end

---@param client kipup.Client
---@param peer integer
local function greet(client, peer)
  local options = client.options
  local hello = { name = options.name or "", token = options.token, level = client.level, hz = client.world.hz }
  client.peer = peer
  client.transport:send(peer, protocol.HELLO:pack("Hkipup", protocol.version) .. codec.encode(hello), true)
end

---@param client kipup.Client
local function receive(client)
  for _ = 1, MOST_EVENTS_A_TICK do
    local event, peer, bytes = client.transport:receive()
    if not peer then return end
    if event == "connect" then greet(client, peer) end
    if event == "disconnect" then
      finish(client, "lost", client.peer and "the connection was lost" or "the server did not answer")
    end
    if bytes then
      local kind = bytes:sub(1, 1)
      local early = not client.replicas and kind ~= "M" and kind ~= "N"
      local fault = not readers[kind] and "malformed" or early and "early" or readers[kind](client, bytes)
      if fault then endpoints.count(client.dropped, fault) end
    end
    if client.closed then return end
  end
end

---@param client kipup.Client
local function send_input(client)
  local count = math.max(1, math.min(client.sequence - client.delivered, MOST_FRAMES))
  local parts, size, newer = {}, 0, nil
  for number = client.sequence, client.sequence - count + 1, -1 do
    local frame = client.frames[number]
    size = size + 2 + (frame == newer and 0 or #frame)
    if size > FRAME_BYTES then break end
    if frame == newer then parts[1] = ("<s2"):pack "" end
    table.insert(parts, 1, ("<s2"):pack(frame))
    newer = frame
  end
  local newest, earlier = client.replicas.mirror:receipt()
  local header = protocol.INPUT:pack("I", client.sequence, newest, earlier, client.shown_tick, #parts)
  client.transport:send(client.peer, header .. table.concat(parts), false)
end

---@param client kipup.Client
local function before_tick(client)
  if client.predictor then client.predictor:begin_tick() end
  receive(client)
  if client.status ~= "joined" then return end
  local frame, character = frames.capture(client.world.input), client.replicas.find(client.own_id, "C")
  client.sequence = client.sequence + 1
  client.frames[client.sequence], client.frames[client.sequence - MOST_FRAMES] = frame, nil
  frames.play(client.input, frames.decode(frame) or frames.NEUTRAL)
  if character and client.predicts then endpoints.call(client, client.rules.control, character, client.input) end
  if client.predictor then client.predictor:record(client.sequence) end
  send_input(client)
  client.shown_tick = client.replicas.mirror:advance()
end

---A ragdoll that has gone to sleep says so once, reliably, and then nothing.
---@param client kipup.Client
local function send_reports(client)
  for id, lease in pairs(client.leases) do
    local character = client.replicas.find(id, "C")
    local asleep = character and character.ragdoll.asleep
    local report = character and not (asleep and lease.reported_asleep) and core.write_report(character, lease.epoch)
    if report then client.transport:send(client.peer, protocol.REPORT:pack("R", id) .. report, asleep) end
    lease.reported_asleep = asleep
  end
end

---@param client kipup.Client
local function after_tick(client)
  if client.predictor then client.predictor:end_tick() end
  if client.status == "joined" and client.world.tick % client.interval == 0 then send_reports(client) end
  client.transport:flush()
end

---Sends an event, reliably and in order, to the server's `on_server` handler of that name.
---@param event string
---@param ... any
---@return true? sent, "not_joined"? code, string? detail
function Client:send(event, ...)
  if self.status ~= "joined" then return nil, "not_joined", "the client is " .. self.status end
  local bytes = protocol.event("Client:send", protocol.LONGEST_FROM_CLIENT, self.replicas.name_of, event, ...)
  self.transport:send(self.peer, bytes, true)
  return true
end

---Whether this client simulates an actor's ragdoll now.
---@param actor kipup.Actor
---@return boolean
function Client:owns(actor) return self.replicas ~= nil and self.leases[self.replicas.ids[actor]] ~= nil end

---Leaves the server, and closes the transport. The copies stay as they are.
function Client:close() finish(self, "left", "this client has left") end
Client.__close = Client.close

---@param world kipup.World
---@param options kipup.ClientOptions
---@return kipup.Client
function clients.new(world, options)
  options = check.options("World:join", options, OPTIONS)
  local client = setmetatable(endpoints.new("World:join", world, options), Client) --[[@as kipup.Client]]
  client.options, client.level, client.status = options, core.level_hash(world), "connecting"
  client.input, client.frames, client.leases, client.predicts = inputs.new(), {}, {}, false
  client.sequence, client.delivered, client.state_tick, client.shown_tick, client.corrections = 0, 0, -1, 0, 0
  world.client = client
  endpoints.attach(client, before_tick, after_tick)
  return client
end

return clients
