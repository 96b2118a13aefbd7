local kipup = require "kipup"

local vec3 = kipup.vec3

local Person = kipup.behaviour("Person", { profile = kipup.profile {} })
local Thing = kipup.behaviour("Thing", {})

local function anywhere(world) return vec3(80 * world:random() - 40, 0, 80 * world:random() - 40) end

local function spawn(world)
  world:spawn(world:random(3) > 1 and Person or Thing, { position = anywhere(world), tag = "side" .. world:random(2) })
end

local function town()
  local world = kipup.world { seed = 4 }
  world:add_body { shape = kipup.box { size = { 400, 1, 400 } }, position = { 0, -0.5, 0 } }
  for _ = 1, 120 do spawn(world) end
  return world
end

-- They come and go, jump to other places, run, and are thrown.
local function stir(world)
  for _, actor in ipairs(world:actors()) do
    local character, fate = actor.character, world:random(40)
    if fate == 1 then
      actor:despawn()
      spawn(world)
    elseif character and character.mode ~= "standing" then
      if fate < 5 then actor:despawn() end
    elseif fate == 2 then
      actor.position = anywhere(world)
    elseif character and fate == 3 then
      character:go_limp { impulse = anywhere(world) * 20 + { 0, 200, 0 } }
    elseif character then
      character:steer(anywhere(world), 8, { hold = 20 })
    end
  end
  world:step(10)
end

local function by_brute_force(world, origin, within, tag)
  local found = {}
  for _, actor in ipairs(world:actors { tag = tag }) do
    if origin:distance(actor.position) <= within then found[#found + 1] = actor end
  end
  table.sort(found, function(a, b) return origin:distance(a.position) < origin:distance(b.position) end)
  return found
end

local function ids(actors)
  local list = {}
  for index, actor in ipairs(actors) do list[index] = actor.id end
  return list
end

describe("a search for those who are near", function()
  it("finds just what a look at every actor finds, whatever has moved them", function()
    local world <close> = town()
    for _ = 1, 12 do
      stir(world)
      for round = 1, 20 do
        local origin, within = anywhere(world), 30 * world:random()
        local tag = round % 2 == 0 and "side1" or nil
        local listed = world:actors { near = origin, within = within, tag = tag }
        assert.same(ids(by_brute_force(world, origin, within, tag)), ids(listed))
        assert.equal(listed[1], world:actor { near = origin, within = within, tag = tag })
        assert.equal(by_brute_force(world, origin * 4, math.huge, tag)[1], world:actor { near = origin * 4, tag = tag })
      end
    end
  end)

  it("lets an actor see the nearest of those that it can see one by one", function()
    local world <close>, sightings = town(), 0
    local eyes = { range = 15, flat = true, tag = "side2" }
    for _ = 1, 12 do
      stir(world)
      local looker = world:spawn(Person, { position = anywhere(world) })
      local nearest, least = nil, math.huge
      for _, actor in ipairs(world:actors { tag = "side2", behaviour = Person }) do
        local distance = (actor.position - looker.position):level():length()
        if distance < least and looker:can_see(actor, eyes) then nearest, least = actor, distance end
      end
      assert.equal(nearest, (looker:sees(eyes)))
      sightings = sightings + (nearest and 1 or 0)
    end
    assert.is_true(sightings > 5)
  end)

  it("lets `accept` look through other eyes", function()
    local world <close> = town()
    local function sees_somebody(actor) return actor:sees { range = 6 } end
    for _, looker in ipairs(world:actors { behaviour = Person }) do
      local verdicts = {}
      for _, actor in ipairs(world:actors { behaviour = Person, near = looker, within = 21 }) do
        verdicts[actor] = sees_somebody(actor)
      end
      local expected = looker:sees { accept = function(actor) return verdicts[actor] end }
      assert.equal(expected, (looker:sees { accept = sees_somebody }))
    end
  end)
end)
