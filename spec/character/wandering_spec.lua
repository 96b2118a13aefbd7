local kipup = require "kipup"
local data = require "spec.support.data"

local LEVELS = {
  { "nav_test.obj" }, { "dungeon.obj" }, { "undulating.obj" }, { "zdm2.obj", scale = 1 / 8 },
  { "dive_level.glb" }, { "dive_navmesh.glb" }, { "proto-level.glb" },
}
local SECONDS, COUNT = data.full and 600 or 20, data.full and 4 or 2
local LEVEL_ONLY = { kinds = "static" }
local LOW, HIGH = kipup.up * 0.35, kipup.up * 1.45

local function free_place(world, lower, upper)
  for _ = 1, 100000 do
    local from = lower + (upper - lower + kipup.up) * kipup.vec3(world:random(), world:random(), world:random())
    local hit = world:raycast(from, -kipup.up, 50, LEVEL_ONLY)
    local feet = hit and hit.normal.y > 0.9 and hit.point + kipup.up * 0.1
    if feet and #world:overlap_capsule(feet + LOW, feet + HIGH, 0.4) == 0 then
      -- Not the sealed inside of a prop, where nobody could cover any distance.
      if world:can_move(feet, feet + kipup.right) or world:can_move(feet, feet - kipup.right) then return feet end
    end
  end
  error "the level has no room"
end

-- The level's own queries are the judge, and they share no logic with the mover.
local function judge(world, walker, position)
  local function fail(fault) error(("%s at %s, tick %d"):format(fault, position, world.tick)) end
  if #world:overlap_capsule(position + LOW, position + HIGH, 0.352, LEVEL_ONLY) > 0 then fail "inside a surface" end
  local way = position - walker.position
  for _, height in ipairs(way:length() > 0 and { LOW, HIGH } or {}) do
    if world:raycast_any(walker.position + height, way, way:length(), LEVEL_ONLY) then fail "through a surface" end
  end
  walker.metres, walker.position = walker.metres + way:level():length(), position
  walker.stalled = way:length() < 1e-3 and walker.stalled + 1 or 0
  if walker.stalled > 10 * world.hz then fail "stuck" end
end

local function steer(world, walker)
  local character = walker.character
  if not walker.velocity or walker.stalled > 0 or world:random(120) == 1 then
    local heading = kipup.quat.axis_angle(kipup.up, 2 * math.pi * world:random())
    walker.velocity = heading.forward * (1.5 + 4.5 * world:random())
  end
  character:move(walker.velocity)
  if character.grounded and world:random(300) == 1 then character:jump(5) end
end

describe("characters that wander #slow", function()
  for _, level in ipairs(LEVELS) do
    local test = data.available and it or pending
    test("never enter or cross a surface of " .. level[1], function()
      local world <close> = kipup.world()
      local shape = kipup.load_mesh(data.path("levels/" .. level[1]), { scale = level.scale })
      local lower, upper = world:add_body { shape = shape }:bounds()
      local walkers = {}
      for index = 1, COUNT do
        local place = free_place(world, lower, upper)
        local character = world:add_character { position = place }
        walkers[index] = { character = character, position = place, metres = 0, stalled = 0 }
      end
      for _ = 1, SECONDS * world.hz do
        for _, walker in ipairs(walkers) do steer(world, walker) end
        world:step()
        for _, walker in ipairs(walkers) do
          judge(world, walker, walker.character.position)
          if walker.position.y < lower.y - 2 then -- These levels have open rims.
            walker.position = free_place(world, lower, upper)
            walker.character.position = walker.position
          end
        end
      end
      local least = math.huge
      for _, walker in ipairs(walkers) do least = math.min(least, walker.metres) end
      if data.full then print(("%s: each covered %d m or more"):format(level[1], least // 1)) end
      assert.is_true(least >= SECONDS * 500 / 600)
    end)
  end
end)
