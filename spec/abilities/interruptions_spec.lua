local kipup = require "kipup"
local Folder = require "spec.support.folder"
local testing = require "kipup.testing"

local DUEL = [[
local kipup = require "kipup"
local Fighter = kipup.behaviour("Fighter", { profile = kipup.profile {}, memory = { hits = 0 }, start = "idle" })
Fighter:state("idle", function() end)
Fighter:on("hit", function(self) self.memory.hits = self.memory.hits + 1 end)
Fighter:on("attack", function(_, who) return "attack", who end)
Fighter:state("attack", function(self, who)
  self:turn_to(who, { rate = 20 })
  local blade = kipup.capsule { height = 1.2, radius = 0.08 }
  for hit in self:swing(blade) do hit.actor:send("hit", hit) end
  self:wait(0.05)
  return "idle"
end)
return Fighter
]]

describe("an attack", function()
  local folder, scene

  setup(function()
    folder = Folder.new { ["duel.lua"] = DUEL }
    scene = {
      file = folder:path "duel.lua",
      seconds = 0.35,
      settle = 0.4,
      setup = function(world, Fighter)
        world:add_body { shape = kipup.box { size = { 9, 1, 9 } }, position = { 0, -0.5, 0 } }
        world:spawn(Fighter):send("attack", world:spawn(Fighter, { position = { 1.2, 0, 0 }, tag = "victim" }))
      end,
      check = function(world) assert.equal(1, world:actors({ tag = "victim" })[1].memory.hits) end,
    }
  end)

  teardown(function() folder:remove() end)

  it("lands once, on whichever tick it is reloaded", function()
    assert.equal(21, testing.reload_on_each_tick(scene))
  end)

  it("lands once, on whichever tick it is saved", function() assert.equal(21, testing.save_on_each_tick(scene)) end)
end)
