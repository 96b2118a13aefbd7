local kipup = require "kipup"

local vec3 = kipup.vec3

local function of_kind(items, kind)
  local found = {}
  for _, item in ipairs(items) do
    if item.kind == kind then found[#found + 1] = item end
  end
  return found
end

describe("a frame of the world", function()
  local world
  before_each(function() world = kipup.world() end)

  it("places each child of a turned compound", function()
    local shape = kipup.compound {
      { shape = kipup.capsule { radius = 0.5, height = 3 }, position = { 2, 0, 0 } },
      { shape = kipup.box { size = { 1, 2, 3 } }, position = { 0, 4, 0 } },
    }
    local quarter_turn = kipup.quat.axis_angle({ 0, 0, 1 }, math.pi / 2)
    world:add_body { shape = shape, position = { 10, 0, 0 }, rotation = quarter_turn }
    local capsule, box = table.unpack(world:draw_list "colliders")
    assert.near(0, capsule.points[1]:distance(vec3(11, 2, 0)), 1e-5)
    assert.near(0, capsule.points[2]:distance(vec3(9, 2, 0)), 1e-5)
    assert.near(0, box.position:distance(vec3(6, 0, 0)), 1e-5)
    assert.same({ 0.5, vec3(1, 2, 3) }, { capsule.radius, box.size })
  end)

  it("draws a hull as triangles that enclose its volume", function()
    world:add_body { shape = kipup.hull { points = { { 0, 0, 0 }, { 2, 0, 0 }, { 0, 3, 0 }, { 0, 0, 4 } } } }
    local points, volume = world:draw_list("colliders")[1].points, 0
    for first = 1, #points, 3 do volume = volume + points[first]:dot(points[first + 1]:cross(points[first + 2])) / 6 end
    assert.near(2 * 3 * 4 / 6, volume, 1e-4)
  end)

  it("draws a trigger so that it hides nothing, and leaves out a destroyed body", function()
    world:add_body { shape = kipup.sphere { radius = 1 }, trigger = true }
    world:add_body({ shape = kipup.box { size = { 1, 1, 1 } } }):destroy()
    local items = world:draw_list "colliders"
    assert.equal(2, #items)
    for _, item in ipairs(items) do assert.is_false(item.filled and item.color:sub(-2) == "ff") end
  end)

  it("gives a body another colour once it sleeps, and shows where it rests", function()
    world:add_body { shape = kipup.box { size = { 10, 1, 10 } }, position = { 0, -0.5, 0 } }
    local ball = world:add_body { shape = kipup.sphere { radius = 0.5 }, position = { 2, 0.5, 3 }, motion = "dynamic" }
    world:step(5)
    local awake, contacts = world:draw_list("colliders")[2].color, world:draw_list "contacts"
    assert.near(0, contacts[#contacts].points[1]:distance(vec3(2, 0, 3)), 0.01)
    assert(world:run_until(function() return ball.asleep end))
    assert.not_equal(awake, world:draw_list("colliders")[2].color)
  end)

  it("shows a character as its parts, standing and fallen, in its actor's own colour", function()
    world:add_body { shape = kipup.box { size = { 10, 1, 10 } }, position = { 0, -0.5, 0 } }
    local Person = kipup.behaviour("Person", { profile = kipup.profile { height = 2 }, tuning = { color = "#123456" } })
    local character = world:spawn(Person).character
    local function parts_and_top()
      local count, top = 0, 0
      for _, part in ipairs(of_kind(world:draw_list "colliders", "capsule")) do
        count = count + (part.color == "#123456ff" and 1 or 0)
        top = math.max(top, part.points[1].y + part.radius, part.points[2].y + part.radius)
      end
      return count, top
    end
    local count, top = parts_and_top()
    assert.equal(15, count)
    assert.near(2, top, 0.05)
    assert.same({}, world:draw_list "joints")
    character:go_limp { impulse = { 100, 0, 0 }, at = { 0, 1.6, 0 } }
    world:run(5)
    count, top = parts_and_top()
    assert.equal(character.ragdoll.asleep and 0 or 15, count)
    assert.is_true(top < 0.7)
    assert.is_true(#world:draw_list "joints" > 14)
  end)

  it("labels each actor with its state, and marks one that an error stopped", function()
    local Thing = kipup.behaviour("Thing", { start = "fine" })
    Thing:state("fine", function(self) assert(self.position.x == 0) end)
    world = kipup.world { on_error = function() end }
    world:spawn(Thing)
    world:spawn(Thing, { position = { 5, 0, 0 } })
    world:spawn(Thing).position = { 0, -1e9, 0 } -- Too far to draw, which must not stop the frame.
    world:step()
    local first, second = table.unpack(world:draw_list "labels")
    assert.same({ "fine", "fine (error)", vec3(5, 0, 0) }, { first.text, second.text, second.position })
  end)

  it("covers the open cells of the world's space, once however many actors share it", function()
    world.space = kipup.grid { rows = { "..@", "..." } }
    world:spawn(kipup.behaviour("Walker", {})).space = world.space
    local area = 0
    for _, triangle in ipairs(of_kind(world:draw_list "navigation", "triangle")) do
      local first, second, third = table.unpack(triangle.points)
      area = area + (second - first):cross(third - first):length() / 2
    end
    assert.near(5, area, 1e-4)
  end)
end)
