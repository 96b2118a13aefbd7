-- A client, as the server knows it, and the use of its input.
--
-- The server makes exactly one move for each frame, which is what the client predicted. While a
-- frame is late the character is held, and the ticks that it lost may be made up for afterwards.
-- So jitter causes no correction, and no client gets more moves than there have been ticks.
local check = require "kipup.check"
local core = require "kipup.core"
local endpoints = require "kipup.network.endpoint"
local frames = require "kipup.network.frames"
local inputs = require "kipup.input"
local protocol = require "kipup.network.protocol"

local byte = string.byte

local players = {}

local LONGEST_HOLD = 0.25 -- Seconds. After that the character goes on with no input.
local LONGEST_QUEUE = 0.5
local EASY_QUEUE = 0.07 -- A longer queue is worked off at two frames a tick.

---A client that has joined a server.
---@class kipup.Player
---@field id integer Counts the joins from 1.
---@field name string As the client gave it: any text, of at most 64 bytes.
---@field actor? kipup.Actor What it controls. Can be written, to respawn it.
---@field input kipup.Input Its actions in this tick.
---@field connected boolean
---@field dropped table<string, integer> How many of its messages were dropped, by reason.
---@field bytes_sent integer With 40 for the headers of each message.
---@field server kipup.Server
---Internal from here on.
---@field peer integer The transport's number for it.
---@field ticks { longest_hold: integer, longest_queue: integer, easy_queue: integer }
---@field feed kipup.core.Feed
---@field credit number Bytes that it may still be sent.
---@field queue table<integer, { frame: kipup.core.Frame, seen: number }> By number.
---@field newest integer The number of the last frame that has come...
---@field used integer ...and of the last that has been played.
---@field last_bytes? string Of the newest frame.
---@field last_frame kipup.core.Frame
---@field owed integer Ticks for which it was held.
---@field starved integer Ticks since its last frame.
---@field lag number Ticks by which its view was behind, at the frame in play.
---@field held? kipup.Character
---@field told_id? integer The entity that it knows for its own.
---@field kicked? string
local Player = { __name = "Player" }
Player.__index = Player

function Player:__tostring() return ("player %d"):format(self.id) end

---@param server kipup.Server
---@param peer integer
---@param id integer
---@param name string
---@return kipup.Player
function players.new(server, peer, id, name)
  local world = server.world
  local ticks = { longest_hold = world:ticks_in(LONGEST_HOLD), longest_queue = world:ticks_in(LONGEST_QUEUE) }
  ticks.easy_queue = world:ticks_in(EASY_QUEUE)
  return setmetatable({
    ticks = ticks, id = id, name = name, server = server, peer = peer, connected = true, dropped = {},
    input = inputs.new(), feed = core.new_feed(world), credit = 0, bytes_sent = 0,
    queue = {}, newest = 0, used = 0, last_frame = frames.NEUTRAL, owed = 0, starved = 0, lag = 0,
  }, Player)
end

---@param player kipup.Player
---@param bytes? string
---@param reliable? boolean
function players.post(player, bytes, reliable)
  if not bytes or not player.connected then return end
  local size = #bytes + protocol.DATAGRAM_OVERHEAD
  player.credit, player.bytes_sent = player.credit - size, player.bytes_sent + size
  player.server.transport:send(player.peer, bytes, reliable or false)
end

---Sends an event, reliably and in order, to the client's `on_client` handler of that name.
---@param event string
---@param ... any
function Player:send(event, ...)
  local name_of = self.server.catalogue.name_of
  players.post(self, protocol.event("Player:send", protocol.LONGEST_FROM_SERVER, name_of, event, ...), true)
end

---Ends the connection at the start of the next tick. The client is told "kicked", and the reason.
---@param reason? string
function Player:kick(reason)
  self.kicked = check.string("Player:kick", "reason", reason or "the server removed this player"):sub(1, 1000)
end

---The player's character, if it is alive.
---@param player kipup.Player
---@return kipup.Character?
function players.character(player)
  local character = player.actor and player.actor.character
  return character and character.alive and character or nil
end

---Reads a packet's frames, oldest first. An empty one repeats the one before it.
---@param player kipup.Player
---@param bytes string
---@param at integer
---@param first integer The number of the first.
---@param last integer
---@return kipup.core.Frame[]? fresh Those that the player does not have yet.
local function read_frames(player, bytes, at, first, last)
  local fresh, frame, decoded = {}, player.last_frame, player.last_bytes
  local from, to, text -- Of the last frame that was not empty. Most have come before, and are not cut out.
  for number = first, last do
    local low, high = byte(bytes, at, at + 1)
    if not high then return nil end
    local start = at + 2
    at = start + (high << 8 | low)
    if at > start then from, to, text = start, at - 1, nil end
    if not from or at > #bytes + 1 then return nil end
    if number > player.newest then
      text = text or bytes:sub(from, to)
      local newer = text == decoded and frame or frames.decode(text)
      if not newer then return nil end
      fresh[#fresh + 1], frame, decoded = newer, newer, text
    end
  end
  if at ~= #bytes + 1 then return nil end
  player.last_frame, player.last_bytes = frame, decoded
  return fresh
end

---@param player kipup.Player
---@param bytes string
---@return string? fault
function players.read_input(player, bytes)
  local _, newest, receipt, earlier, seen, count, at = protocol.read(protocol.INPUT, bytes)
  if not at or count == 0 or count > newest or seen ~= seen then return "malformed" end
  if newest <= player.newest then return "replayed" end
  local fresh = read_frames(player, bytes, at, newest - count + 1, newest)
  if not fresh then return "malformed" end
  player.feed:acknowledge(receipt, earlier)
  local oldest = newest - player.ticks.longest_queue
  if oldest > player.used then
    for number in pairs(player.queue) do
      if number <= oldest then player.queue[number] = nil end
    end
    player.used = oldest
  end
  for age = 0, math.min(#fresh, newest - player.used) - 1 do
    player.queue[newest - age] = { frame = fresh[#fresh - age], seen = seen - age }
  end
  player.newest = newest
end

---A client's input may break `control`, and that must not stop the server. An honest client has run
---the same code on the same input, and reported the error as a script's.
---@param player kipup.Player
---@param frame kipup.core.Frame
local function play(player, frame)
  frames.play(player.input, frame)
  local server, character = player.server, players.character(player)
  if not (server.rules.control and character and character.mode == "standing") then return end
  local failed, thrown = core.call(server.rules.control, character, player.input)
  if not failed then return end
  endpoints.count(server.dropped, "bad_input")
  endpoints.count(player.dropped, "bad_input")
  server.world:send("violation", player, "bad_input", ("control failed: %s"):format(thrown))
end

---Plays the next frame that has come.
---@param player kipup.Player
local function play_next(player)
  repeat player.used = player.used + 1 until player.queue[player.used]
  local queued = player.queue[player.used]
  player.queue[player.used], player.lag = nil, player.server.world.tick - queued.seen
  play(player, queued.frame)
end

---@param player kipup.Player
---@param character? kipup.Character
function players.hold(player, character)
  if player.held == character then return end
  if player.held and player.held.alive then core.hold_character(player.held, false) end
  if character then core.hold_character(character, true) end
  player.held = character
end

---Whether this tick should, and may, take two frames. No press or release may be lost by it.
---@param player kipup.Player
---@return boolean
local function can_catch_up(player)
  local first = player.queue[player.used + 1]
  if not first or player.newest - player.used <= player.ticks.easy_queue then return false end
  local now = { held = player.input.held, taps = frames.NEUTRAL.taps }
  return frames.have_same_buttons(now, first.frame)
end

---Gives the player's character its move for the coming tick.
---@param player kipup.Player
function players.use_input(player)
  if player.used == player.newest then
    local longest = player.ticks.longest_hold
    player.starved = player.starved + 1
    local holds = player.starved <= longest
    players.hold(player, holds and players.character(player) or nil)
    if holds then
      player.owed = math.min(player.owed + 1, longest)
      inputs.advance(player.input) -- A press lasts one tick.
    else
      play(player, frames.NEUTRAL)
    end
    return
  end
  players.hold(player, nil)
  player.starved = 0
  if can_catch_up(player) then
    play_next(player)
    local character = players.character(player)
    if character and player.owed > 0 then core.catch_up(character) end -- Otherwise the next move replaces it.
    player.owed = math.max(player.owed - 1, 0)
  end
  play_next(player)
end

return players
