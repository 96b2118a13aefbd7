-- Scripts call the bindings from coroutines, so no binding may depend on the thread that loaded it.
-- This makes the same calls in one and on the main thread. Run it in an empty folder: coroutines.lua PROJECT
package.path = arg[1] .. "/?.lua"

local kipup = require "kipup"
local core = require "kipup.core"
local values = require "kipup.values"

require("spec.support.sandbox").enter "."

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
  if not called then return "an error" end
  local kinds = {}
  for index = 1, select("#", ...) do kinds[index] = kipup.type((select(index, ...))) end
  return table.concat(kinds, ", ")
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

local sample, worked = new_scene(), 0
for _, kind in ipairs(values.sorted_keys(sample)) do
  for _, name in ipairs(values.sorted_keys(core.types[kind] or kipup)) do
    local scene, twin = new_scene(), new_scene()
    for list = 1, #argument_lists(sample) do
      local expected, found = try(scene, kind, name, list, pcall), try(twin, kind, name, list, in_coroutine)
      assert(found == expected, ("%s.%s gives %s, and in a coroutine %s"):format(kind, name, expected, found))
      if expected ~= "an error" then
        worked = worked + 1
        break
      end
    end
  end
end
print(("%d members worked"):format(worked))
