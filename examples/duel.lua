-- Players knock each other down, among some crates.
--   kipup serve examples/duel.lua
--   kipup play examples/duel.lua --connect 127.0.0.1       once for each player; F strikes
local kipup = require "kipup"
local Fighter = require "guard.fighter"

local SPEED, TURN = 4, 0.25 -- Metres a second, and radians a tick.

local Duellist = Fighter:extend("Duellist", { tuning = { enemy = "player" }, tag = "player", start = "ready" })

Duellist:state("ready", function(self)
  if self.input:pressed "attack" then return "strike" end
end)

---@param world kipup.World
---@param player kipup.Player
---@return kipup.Actor
local function enter(world, player)
  local place = kipup.quat.axis_angle(kipup.up, player.id * 2.4).forward * 3
  return world:spawn(Duellist, { position = place, facing = -place })
end

Duellist:state("dead", function(self)
  self:wait(5)
  if self.player then self.player.actor = enter(self.world, self.player) end
  self:despawn()
end)

return {
  level = function(world) -- The server and every client build this for themselves.
    world:add_body { shape = kipup.box { size = { 30, 1, 30 } }, position = { 0, -0.5, 0 } }
    world:add_body { shape = kipup.box { size = { 12, 2, 0.4 } }, position = { 0, 1, -7 } }
  end,

  start = function(world) -- Only the server runs this, and clients are sent the result.
    local crate = kipup.box { size = { 0.6, 0.6, 0.6 } }
    for x = -1, 1 do world:add_body { shape = crate, position = { x, 0.3, -5 }, motion = "dynamic", mass = 15 } end
  end,

  network = {
    join = enter,
    replicate = { "hp" },
    control = function(character, input) -- Both ends run this, so the player moves with no delay.
      local move = input:vector "move"
      character:move(move * SPEED)
      character.forward = character.forward:rotate_towards(move, TURN)
      if input:pressed "jump" and character.grounded then character:jump(5) end
    end,
  },
}
