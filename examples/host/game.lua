-- The host's gameplay: somebody who trips, gets up, and trips again. The floor is the host's.
local kipup = require "kipup"

local Klutz = kipup.behaviour("Klutz", { profile = kipup.profile {}, tuning = { shove = 120 } })

Klutz:state("stumble", function(self)
  self:wait(0.5)
  self.character:go_limp { impulse = self.character.forward * self.tuning.shove }
  self:log(self:get_up() and "is up again" or "stays down")
end)

return { start = function(world) world:spawn(Klutz) end }
