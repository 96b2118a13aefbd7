-- What a server and a client share: the game's rules, the place in the world's tick, and the
-- count of what was dropped.
local check = require "kipup.check"
local core = require "kipup.core"
local failures = require "kipup.failures"
local games = require "kipup.game"

---@alias kipup.TransportEvent "connect"|"message"|"disconnect"

---How messages travel; reliable ones arrive once, and in order. `kipup.simulated_link` and the UDP functions
---make one, and a host can bring its own.
---@class kipup.Transport
---@field receive fun(self: kipup.Transport): kipup.TransportEvent?, integer?, string? The next event, peer and bytes.
---@field send fun(self: kipup.Transport, peer: integer, bytes: string, reliable: boolean)
---@field disconnect fun(self: kipup.Transport, peer: integer) Once its reliable messages have arrived.
---@field flush fun(self: kipup.Transport) Called at the end of each tick.
---@field close fun(self: kipup.Transport)

---The `network` table of a game file. Every part of it is optional, and reloads with the file.
---@class kipup.NetworkRules
---@field join? fun(world: kipup.World, player: kipup.Player): kipup.Actor? On the server: makes a player's actor.
---@field leave? fun(world: kipup.World, player: kipup.Player) On the server. By default it despawns that actor.
---@field control? fun(character: kipup.Character, input: kipup.Input) On both: turns a tick's input into a move.
---@field owner? fun(actor: kipup.Actor): kipup.Player? Who simulates a limp actor; nil is the server.
---@field replicate? string[] The fields of `memory` that clients see.
---@field on_server? table<string, fun(player: kipup.Player, ...: any)> The only events that clients may send.
---@field on_client? table<string, fun(client: kipup.Client, ...: any)> The events that the server sends.

---What a server and a client share.
---@class kipup.Endpoint
---@field world kipup.World The world that it runs.
---@field dropped table<string, integer> How many messages were dropped, by reason.
---@field closed boolean Whether it has been closed.
---Internal from here on.
---@field rules kipup.NetworkRules
---@field transport kipup.Transport
---@field source string|table The game file, or what it would return.
---@field observers kipup.Connection[]

local endpoints = {}

local NO_RULES = {}
local TRANSPORT_METHODS = { "receive", "send", "disconnect", "flush", "close" }

-- A handler may close its endpoint, and the rest of that tick must leave the closed transport alone.
local NO_TRANSPORT = {}
for _, name in ipairs(TRANSPORT_METHODS) do
  NO_TRANSPORT[name] = function() end
end

local RULES = {
  join = check.callback,
  leave = check.callback,
  control = check.callback,
  owner = check.callback,
  replicate = check.table,
  on_server = check.table,
  on_client = check.table,
}

---@param value any
---@return boolean
local function has_transport_methods(value)
  for _, name in ipairs(TRANSPORT_METHODS) do
    if type(value[name]) ~= "function" then return false end
  end
  return true
end

endpoints.check_transport = check.that("a transport", function(value)
  local indexable, whole = pcall(has_transport_methods, value)
  return indexable and whole
end)

endpoints.check_game = check.that("the path of a game file, or its table", function(value)
  return type(value) == "string" or type(value) == "table"
end)

---Takes up the present code of the game.
---@param endpoint kipup.Endpoint
---@param where string
---@return table game
local function read_game(endpoint, where)
  local source = endpoint.source
  local game = type(source) == "string" and endpoint.world:load(source) or source
  if type(game) ~= "table" then check.fail(where, "%s must return a table", source) end
  endpoint.rules = check.options(where .. ": network", game.network or NO_RULES, RULES)
  return game
end

---Calls one of the game's functions. An error in it is reported like any script's.
---@param endpoint kipup.Endpoint
---@param hook function?
---@param ... any
---@return any
function endpoints.call(endpoint, hook, ...)
  if not hook then return nil end
  local kind, result, traceback = core.call(hook, ...)
  if not kind then return result end
  local game = games.of(endpoint.world)
  failures.report(game, failures.describe(game, kind, result, traceback))
end

---Loads the game and builds its level.
---@param where string
---@param world kipup.World
---@param options { transport: kipup.Transport, game?: string|table, args?: any[] }
---@return kipup.Endpoint, table game
function endpoints.new(where, world, options)
  local state = games.between_ticks(world, where)
  if next(state.recorders) then check.fail(where, "this world is being recorded, and messages cannot be replayed") end
  if world.server or world.client then check.fail(where, "this world is already a server or a client") end
  if not options.transport then check.fail(where, 'the option "transport" is required') end
  local endpoint = { world = world, transport = options.transport, source = options.game or NO_RULES }
  endpoint.dropped, endpoint.closed, endpoint.observers = {}, false, {}
  local game = read_game(endpoint, where)
  if state.restored and (game.level or game.start) then
    check.fail(where, "this world came from a save, and the game would build its level and start again")
  end
  if game.level then game.level(world, options.args or {}) end
  return endpoint, game
end

---Has the world's steps drive the endpoint.
---@param endpoint kipup.Endpoint
---@param before_tick function
---@param after_tick function
function endpoints.attach(endpoint, before_tick, after_tick)
  local world = endpoint.world
  endpoint.observers = {
    world:observe("before_tick", function() before_tick(endpoint) end),
    world:observe("after_tick", function() after_tick(endpoint) end),
    world:observe("reload", function() endpoints.call(endpoint, read_game, endpoint, "World:reload") end),
  }
end

---@param endpoint kipup.Endpoint
function endpoints.close(endpoint)
  endpoint.closed = true
  for _, observer in ipairs(endpoint.observers) do observer:cancel() end
  endpoint.transport:close()
  endpoint.transport = NO_TRANSPORT
end

---@param counts table<string, integer>
---@param reason string
function endpoints.count(counts, reason) counts[reason] = (counts[reason] or 0) + 1 end

---The solid static bodies, in the order in which both ends count them.
---@param world kipup.World
---@return kipup.Body[] level, kipup.Body[] moving
function endpoints.sort_bodies(world)
  local level, moving = {}, {}
  for _, body in ipairs(world:bodies()) do
    if not body.trigger then table.insert(body.motion == "static" and level or moving, body) end
  end
  return level, moving
end

return endpoints
