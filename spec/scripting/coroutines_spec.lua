-- Scripts call the bindings from coroutines, so no binding may depend on the thread that loaded it.
local kipup = require "kipup"
local core = require "kipup.core"
local values = require "kipup.values"

-- These touch files, the display, the process or the network. A new one of that kind belongs here.
local LEFT_OUT = {
  save = true, record = true, screenshot = true, contact_sheet = true, set_limits = true,
  listen = true, connect = true, serve = true, join = true,
}

local function new_scene()
  local world, shape = kipup.world(), kipup.sphere { radius = 0.5 }
  world:add_body { shape = kipup.box { size = { 9, 1, 9 } }, position = { 0, -0.5, 0 } }
  local character, grid = world:add_character { position = { 2, 0, 0 } }, kipup.grid { rows = "...\n...\n" }
  local objects = {
    world, shape, character, character.ragdoll, character.ragdoll:joints()[1], character.profile, character.rig,
    world:add_body { shape = shape, position = { 0, 1, 0 }, motion = "dynamic" }, kipup.hits(4), kipup.up,
    kipup.quat.identity, grid, grid:find_path(grid:center(0, 0), grid:center(2, 1)),
  }
  local by_kind = { kipup = kipup }
  for _, object in ipairs(objects) do by_kind[kipup.type(object)] = object end
  return by_kind
end

local function argument_lists(scene)
  local point, other = kipup.vec3(0.5, 0, 0.5), kipup.vec3(1.5, 0, 1.5)
  return {
    {}, { 1 }, { 1, 1 }, { 1, 2, 3 }, { "default" }, { true }, { {} }, { point }, { point, 1 }, { point, other },
    { point, other, 1 }, { point, other, point }, { scene.quat }, { scene.quat, 0.5 }, { scene.Shape, point, other },
    { { radius = 1 } }, { { radius = 1, height = 3 } }, { { size = other } }, { { shape = scene.Shape } },
  }
end

local function outcome(called, ...)
  local kinds = { called }
  for index = 1, called and select("#", ...) or 0 do kinds[index + 1] = kipup.type((select(index, ...))) end
  return kinds
end

local function try(scene, kind, name, list, call)
  local object, arguments = scene[kind], argument_lists(scene)[list]
  local member = (core.types[kind] or kipup)[name]
  if type(member) ~= "function" then return outcome(call(function() return object[name] end)) end
  if kind ~= "kipup" then table.insert(arguments, 1, object) end
  return outcome(call(member, table.unpack(arguments)))
end

local function in_coroutine(body, ...)
  return coroutine.resume(coroutine.create(body), ...)
end

describe("a binding #slow", function()
  it("does the same in a coroutine as on the main thread", function()
    local sample, worked = new_scene(), 0
    for _, kind in ipairs(values.sorted_keys(sample)) do
      for _, name in ipairs(values.sorted_keys(core.types[kind] or kipup)) do
        local scene, twin = new_scene(), new_scene()
        for list = 1, LEFT_OUT[name] and 0 or #argument_lists(sample) do
          local expected = try(scene, kind, name, list, pcall)
          assert.same(expected, try(twin, kind, name, list, in_coroutine), name)
          if expected[1] then
            worked = worked + 1
            break
          end
        end
      end
    end
    assert.is_true(worked > 250)
  end)
end)
