-- A game for commands_spec.lua, which says what it is asked to do.
local kipup = require "kipup"

local Walker = kipup.behaviour("Walker", { profile = kipup.profile {}, tuning = { speed = 4 }, start = "stand" })

Walker:state("stand", function(self)
  local input, from = self.world.input, self.position
  if input:pressed "wave" then self:log "waves" end
  if not input:down "move" then return end
  repeat
    self.character:move(input:vector "move" * self.tuning.speed)
    self:wait()
  until not input:down "move" or self.position:distance(from) > 1
  local velocity = self.character.velocity
  self:log("walks at x %.0f, z %.0f", math.floor(velocity.x + 0.5), math.floor(velocity.z + 0.5))
  self:wait_until(function() return not input:down "move" end)
  self:log "stops"
end)

return {
  controls = { wave = "Mouse Left" },
  start = function(world)
    world:add_body { shape = kipup.box { size = { 100, 1, 100 } }, position = { 0, -0.5, 0 } }
    world:spawn(Walker, { tag = "player" })
    print "started"
  end,
}
