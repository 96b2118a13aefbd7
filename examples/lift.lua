-- A lift that comes when it is called, and a bell. It shows tasks, tweens, timers and time-outs.
--   kipup run examples/lift.lua --ticks 900
local kipup = require "kipup"

local Lift = kipup.behaviour("Lift", { tuning = { storey = 3, seconds = 2, patience = 4 }, memory = { floor = 0 } })

Lift:state("wait", function(self)
  local called, floor = self:wait_for("call", self.tuning.patience)
  if called then return "travel", floor end
  if self.memory.floor ~= 0 then return "travel", 0 end
end)

Lift:state("travel", function(self, floor)
  self:task(function() -- Ends with the state.
    while true do
      self:wait(0.75)
      self:log("hums, %.1f m up", self.memory.car.position.y)
    end
  end)
  local goal = { 0, floor * self.tuning.storey, 0 }
  self:tween(self.memory.car, { position = goal }, { time = self.tuning.seconds, ease = "in_out" })
  self.memory.floor = floor
  self:send("arrived", floor)
  return "wait"
end)

Lift:on("arrived", function(self, floor) self:log("ding: floor %d", floor) end)

return {
  start = function(world)
    local car = world:add_body { shape = kipup.box { size = { 2, 0.2, 2 } }, motion = "kinematic" }
    world:spawn(Lift, { memory = { car = car } }):after(1, "call", 2)
  end,
}
