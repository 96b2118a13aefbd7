-- Who simulates a limp body. The server lends it to a client, checks what the client reports, and
-- takes it back on a violation, a silence or a disconnect. Hits and get-ups are always the server's.
local core = require "kipup.core"
local endpoints = require "kipup.network.endpoint"
local messages = require "kipup.network.messages"
local players = require "kipup.network.player"
local protocol = require "kipup.network.protocol"

local ownerships = {}

---The stock rule: a living player's ragdoll is that player's, so it reacts with no delay. NPCs and
---corpses are the server's. A game replaces it with `network.owner`.
---@param actor kipup.Actor
---@return kipup.Player?
function ownerships.stock_owner(actor)
  if actor.state ~= "dead" then return actor.player end
end

---What an owner's reports may show.
---@class kipup.OwnerLimits
---@field speed? number Metres a second that the pelvis may gain beyond its blows and its fall; 6 by default.
---@field reach? number Metres that it may travel beyond what those explain; 6 by default.
---@field joint_gap? number Metres that a part may be from where its joints put it; 0.25 by default.

---One spell of being limp.
---@class kipup.core.Fall
---@field entry kipup.core.Entry
---@field began integer The tick.
---@field barred? boolean The server has taken over, and keeps it until it stands again.
---@field owner? kipup.Player
---@field lease? kipup.core.Lease
---@field epoch? integer
---@field lent_at? integer The tick.
---@field heard? integer The tick of the last good report.

---@class kipup.core.Ownership
---@field server kipup.Server
---@field limits? kipup.OwnerLimits
---@field silence integer Ticks.
---@field falls table<integer, kipup.core.Fall> By entity.
---@field lent kipup.core.Fall[]
---@field epoch integer
---@field ended table<kipup.Player, table<integer, integer>> The epoch of its last lease on each entity.
local Ownership = {}
Ownership.__index = Ownership

-- A report that is merely overtaken by a later one is nobody's fault.
local HARMLESS = { replayed = true, not_limp = true }

local BLAST_RADIUS = 5 -- The default of `World:explode`.

---@param server kipup.Server
---@param options kipup.ServerOptions
---@return kipup.core.Ownership
function ownerships.new(server, options)
  local self = { server = server, limits = options.owner_limits, falls = {}, lent = {}, epoch = 0 }
  self.silence, self.ended = server.world:ticks_in(options.owner_timeout or 1), setmetatable({}, { __mode = "k" })
  return setmetatable(self, Ownership)
end

---@param fall kipup.core.Fall
---@param owner kipup.Player
function Ownership:lend(fall, owner)
  local world, entry = self.server.world, fall.entry
  self.epoch = self.epoch + 1
  local lease, velocity, spin = core.begin_lease(world, entry.character, self.epoch, self.limits)
  fall.owner, fall.lease, fall.epoch, fall.heard = owner, lease, self.epoch, world.tick
  fall.lent_at = world.tick
  table.insert(self.lent, fall)
  local place = entry.character.position
  players.post(owner, messages.write("own", entry.id, self.epoch, world.tick, velocity, spin, place), true)
end

---@param fall kipup.core.Fall
---@param reason string
function Ownership:take_back(fall, reason)
  local owner = fall.owner --[[@as kipup.Player]]
  fall.lease:finish()
  self.ended[owner] = self.ended[owner] or {}
  self.ended[owner][fall.entry.id] = fall.epoch
  fall.owner, fall.lease = nil, nil
  for index, lent in ipairs(self.lent) do
    if lent == fall then table.remove(self.lent, index) end
  end
  players.post(owner, messages.write("disown", fall.entry.id, reason), true)
end

---Takes back all that a player has, until each of them has stood up.
---@param player kipup.Player
---@param reason string
function Ownership:take_over(player, reason)
  for index = #self.lent, 1, -1 do
    local fall = self.lent[index]
    if fall.owner == player then
      fall.barred = true
      self:take_back(fall, reason)
    end
  end
end

---An explosion throws only what the server simulates. So those in its reach are taken back for the
---tick, and lent again with the motion that it gave them.
---@param explosion kipup.ExplosionOptions
function Ownership:before_explosion(explosion)
  for index = #self.lent, 1, -1 do
    local fall = self.lent[index]
    local character = fall.entry.character --[[@as kipup.Character]]
    local reach = character.alive and (explosion.radius or BLAST_RADIUS) + character.profile.height
    if reach and character.focus:distance(explosion.position) < reach then self:take_back(fall, "blast") end
  end
end

---Whether a report was on its way when its lease ended.
---@param player kipup.Player
---@param id integer
---@param epoch? integer
---@return boolean
function Ownership:is_late(player, id, epoch)
  local fall, ended = self.falls[id], self.ended[player] and self.ended[player][id]
  if not (epoch and ended and epoch <= ended) then return false end
  return not (fall and fall.owner == player) or self.server.world.tick - fall.lent_at <= self.silence
end

---@param player kipup.Player
---@param bytes string
---@return string? fault
function Ownership:read_report(player, bytes)
  local _, id, at = protocol.read(protocol.REPORT, bytes)
  if not id then return "malformed" end
  local fall, epoch = self.falls[id], protocol.read("<I4", bytes, at)
  if self:is_late(player, id, epoch) then return "late" end
  local good, code, detail
  if fall and fall.owner == player then
    if not fall.entry.character.alive then return "late" end
    good, code, detail = fall.lease:read(bytes:sub(at))
  else
    code, detail = "not_owner", ("entity %d is not this player's to move"):format(id)
  end
  if good then
    fall.heard = self.server.world.tick
  elseif not HARMLESS[code] then
    self:take_over(player, code --[[@as string]])
    self.server.world:send("violation", player, code, detail)
  end
  return code
end

---Moves the lent ragdolls on, and passes the server's blows to their owners.
function Ownership:before_tick()
  for index = #self.lent, 1, -1 do
    local fall = self.lent[index]
    if fall.lease:was_moved() then
      fall.barred = true -- Its owner would start again from the old place.
      self:take_back(fall, "moved")
    end
  end
  for _, fall in ipairs(self.lent) do
    local velocity, spin = fall.lease:advance()
    if velocity then
      fall.heard = self.server.world.tick
      players.post(fall.owner, messages.write("shove", fall.entry.id, velocity, spin), true)
    end
  end
end

---@param fall kipup.core.Fall
function Ownership:review(fall)
  local server, entry, tick = self.server, fall.entry, self.server.world.tick
  -- The fall begins on the server, so a change of owner never shares its tick with going limp.
  if fall.barred or tick == fall.began then return end
  local rule = server.rules.owner
  local wanted = rule and endpoints.call(server, rule, entry.actor) or not rule and ownerships.stock_owner(entry.actor)
  wanted = core.api.type(wanted) == "Player" and wanted.connected and wanted or nil
  if fall.owner and fall.owner ~= wanted then
    self:take_back(fall, "policy")
  elseif wanted and not fall.owner then
    self:lend(fall, wanted)
  elseif wanted and entry.character.ragdoll.asleep then
    fall.heard = tick
  elseif wanted and tick - fall.heard > self.silence then
    self:take_over(wanted, "timeout")
  end
end

---@param character kipup.Character
---@return boolean
local function is_limp(character) return character.alive and character.mode == "ragdoll" end

---@param entry? kipup.core.Entry
function Ownership:review_if_limp(entry)
  if not (entry and entry.actor and is_limp(entry.character)) then return end
  local fall = self.falls[entry.id] or { entry = entry, began = self.server.world.tick }
  self.falls[entry.id] = fall
  self:review(fall)
end

---Under the stock rule only these can change hands: what players control, and what they did.
function Ownership:review_players()
  local server = self.server
  local catalogue, by_actor = server.catalogue, server.by_actor
  for index = #self.lent, 1, -1 do
    local fall = self.lent[index]
    if fall and not by_actor[fall.entry.actor] then self:review(fall) end
  end
  for _, player in ipairs(server.players) do
    if by_actor[player.actor] == player then self:review_if_limp(catalogue.entries[catalogue.ids[player.actor]]) end
  end
end

function Ownership:after_tick()
  for index = #self.lent, 1, -1 do
    if not is_limp(self.lent[index].entry.character) then self:take_back(self.lent[index], "not_limp") end
  end
  for id, fall in pairs(self.falls) do
    if not is_limp(fall.entry.character) then self.falls[id] = nil end
  end
  if not self.server.rules.owner then return self:review_players() end
  for _, entry in ipairs(self.server.catalogue.characters) do self:review_if_limp(entry) end
end

return ownerships
