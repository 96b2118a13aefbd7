-- Who gets into a server, and how much each connection may say.
local codec = require "kipup.network.codec"
local core = require "kipup.core"
local protocol = require "kipup.network.protocol"

local gate = {}

local LONGEST_NAME = 64

-- A client sends one input a tick and a few reports. The burst lets a second of them come at once.
local MESSAGES_A_TICK = 4

-- Events have an allowance of their own, or the input that piles up during a stall would cost them.
---@class kipup.core.Visitor
---@field since integer The tick at which it connected.
---@field allowance number The messages that it may send now...
---@field event_allowance number ...and the events.
---@field counted integer The tick up to which the allowance is reckoned.
---@field player? kipup.Player
---@field refused? boolean

---@param world kipup.World
---@return kipup.core.Visitor
function gate.new_visitor(world)
  return { since = world.tick, allowance = world.hz, event_allowance = world.hz, counted = world.tick }
end

---Why a message is dropped unread, if it is.
---@param visitor kipup.core.Visitor
---@param world kipup.World
---@param bytes string
---@return string?
function gate.screen(visitor, world, bytes)
  local earned, most = (world.tick - visitor.counted) * MESSAGES_A_TICK, MESSAGES_A_TICK * world.hz
  visitor.allowance, visitor.counted = math.min(visitor.allowance + earned, most), world.tick
  visitor.event_allowance = math.min(visitor.event_allowance + earned, most)
  local account = bytes:sub(1, 1) == "E" and "event_allowance" or "allowance"
  if visitor[account] < 1 then return "too_frequent" end
  visitor[account] = visitor[account] - 1
  if #bytes > protocol.LONGEST_FROM_CLIENT then return "oversized" end
  if visitor.refused then return "refused" end
end

---Digests are compared, so the time taken tells nothing of the token.
---@param given any
---@param token string
---@return boolean
local function is_token(given, token)
  return type(given) == "string" and core.hash(given) == core.hash(token) and given == token
end

---The name in a client's first message, or why the client is refused.
---@param server kipup.Server
---@param bytes string
---@return string? name, string? code, string? detail
function gate.read_hello(server, bytes)
  local magic, version, at = protocol.read(protocol.HELLO, bytes)
  if magic ~= "Hkipup" then return nil, "malformed", "that is not a kipup client's greeting" end
  if version ~= protocol.version then
    return nil, "protocol", ("the server speaks protocol %d, and this client %d"):format(protocol.version, version)
  end
  local hello = codec.decode_table(bytes, at)
  if not hello or type(hello.name) ~= "string" or #hello.name > LONGEST_NAME then
    return nil, "malformed", ("the greeting is damaged, or its name is over %d bytes"):format(LONGEST_NAME)
  end
  if server.token and not is_token(hello.token, server.token) then
    return nil, "token", "the server needs a join token, and this client has another or none"
  end
  if hello.level ~= server.level then return nil, "level", "the server has another level" end
  if hello.hz ~= server.world.hz then return nil, "hz", ("the server runs at %d Hz"):format(server.world.hz) end
  if #server.players >= server.max_players then
    return nil, "full", ("the server is full, with %d players"):format(server.max_players)
  end
  return hello.name
end

return gate
