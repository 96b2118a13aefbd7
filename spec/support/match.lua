-- A server and its clients on a simulated link, with a game that does only what a spec tells it.
local kipup = require "kipup"

local match = {}

local Person = kipup.behaviour("Person", { profile = kipup.profile {}, memory = { hp = 100 }, start = "idle" })
Person:state("idle", function() end)
Person:state("dead", function() end)
Person:state("rising", function(self)
  self:get_up()
  return "idle"
end)
match.Person = Person

function match.game(network)
  local game = { network = { replicate = { "hp", "bag" } } }
  function game.level(world)
    world:add_body { shape = kipup.box { size = { 200, 1, 200 } }, position = { 0, -0.5, 0 }, name = "floor" }
    world:add_body { shape = kipup.box { size = { 0.1, 3, 8 } }, position = { -0.6, 1.5, 0 }, name = "wall" }
    for step = 1, 5 do
      world:add_body { shape = kipup.box { size = { 20, 0.36 * step, 4 } }, position = { 10, 0, -4 - step * 0.4 } }
    end
  end
  function game.network.join(world, player) return world:spawn(Person, { position = { 3 * player.id - 3, 0, 0 } }) end
  function game.network.control(character, input)
    character:move(input:vector "move" * 4)
    if input:pressed "jump" and character.grounded then character:jump(4) end
  end
  for name, rule in pairs(network or {}) do game.network[name] = rule end
  return game
end

local Match = {}
Match.__index = Match

-- Options: link, network, server, and the number of clients, which have all joined when it returns.
function match.new(options)
  options = options or {}
  local self = setmetatable({ link = kipup.simulated_link(options.link), game = match.game(options.network) }, Match)
  local settings = options.server or {}
  settings.game = self.game
  self.server = self.link:serve(kipup.world(), settings)
  self.world, self.violations = self.server.world, {}
  self.world:on("violation", function(_, _, code) table.insert(self.violations, code) end)
  for _ = 1, options.clients or 1 do self:join() end
  return self
end

function Match:connect(options)
  options = options or {}
  options.game = options.game or self.game
  return self.link:join(kipup.world(), options)
end

function Match:join(options)
  local client = self:connect(options)
  assert(self.link:run_until(function() return client.actor end, 5))
  self.link:run(0.5)
  return client
end

-- The nth client, its player on the server, and that player's actor.
function Match:player(number)
  local player = self.server.players[number or 1]
  return self.link.clients[number or 1], player, player.actor
end

-- A client's copy of one of the server's actors or bodies.
function Match:copy(client, object)
  local kind = kipup.type(object):sub(1, 1)
  return client.replicas.find(self.server.catalogue.ids[object], kind)
end

-- Knocks the nth player down, and runs until its client simulates it.
function Match:lend(number, impulse)
  local client, _, actor = self:player(number)
  actor.character:go_limp { impulse = impulse or { 100, 0, 60 } }
  assert(self.link:run_until(function() return client:owns(client.actor) end, 2))
  return client, actor
end

function Match:__close()
  for _, client in ipairs(self.link.clients) do client.world:close() end
  self.world:close()
end

function match.bones(character)
  local places = {}
  for index, bone in ipairs(character.ragdoll:bones()) do places[index] = bone.position end
  return places
end

function match.farthest(first, second)
  local farthest = 0
  for index, place in ipairs(first) do farthest = math.max(farthest, place:distance(second[index])) end
  return farthest
end

return match
