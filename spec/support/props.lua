-- Dynamic bodies and grounds for the specs of physics.
local kipup = require "kipup"

local vec3 = kipup.vec3

local props = { GRAVITY = 9.81 }

local function prism(sides, radius, height)
  local points = {}
  for i = 1, sides do
    local rim = kipup.quat.axis_angle(kipup.up, 2 * math.pi * i / sides) * vec3(radius, height / 2, 0)
    points[2 * i - 1], points[2 * i] = rim, rim - vec3(0, height, 0)
  end
  return kipup.hull { points = points }
end

local function table_with_legs()
  local children = { { shape = kipup.box { size = { 1, 0.1, 1 } }, position = { 0, 0.2, 0 } } }
  for _, corner in ipairs { { -1, -1 }, { -1, 1 }, { 1, -1 }, { 1, 1 } } do
    local position = { 0.4 * corner[1], -0.05, 0.4 * corner[2] }
    children[#children + 1] = { shape = kipup.box { size = { 0.1, 0.4, 0.1 } }, position = position }
  end
  return kipup.compound(children)
end

-- Each stands 0.5 m tall about its origin.
props.SHAPES = {
  { "sphere", kipup.sphere { radius = 0.25 } },
  { "capsule", kipup.capsule { radius = 0.1, height = 0.5 } },
  { "box", kipup.box { size = { 0.5, 0.5, 0.5 } } },
  { "hull", prism(12, 0.3, 0.5) },
  { "compound", table_with_legs() },
}
props.BALL, props.CRATE = props.SHAPES[1][2], props.SHAPES[3][2]

-- An undamped dynamic body. `options` holds more options of add_body.
function props.add(world, shape, position, options)
  options = options or {}
  options.shape, options.position, options.motion = shape, position, "dynamic"
  options.linear_damping, options.angular_damping = options.linear_damping or 0, options.angular_damping or 0
  return world:add_body(options)
end

local SIDE, CELL = 41, 0.5

local function add_mesh(world)
  local vertices, triangles = {}, {}
  for i = 1, SIDE * SIDE do
    vertices[i] = { (i - 1) % SIDE * CELL - 10, 0, (i - 1) // SIDE * CELL - 10 }
    if i % SIDE ~= 0 and i + SIDE < SIDE * SIDE then
      triangles[#triangles + 1] = { i, i + SIDE, i + 1 }
      triangles[#triangles + 1] = { i + 1, i + SIDE, i + SIDE + 1 }
    end
  end
  return world:add_body { shape = kipup.mesh { vertices = vertices, triangles = triangles } }
end

local function add_height_field(world)
  local heights = {}
  for i = 1, SIDE * SIDE do
    heights[i] = 0
  end
  local shape = kipup.height_field { heights = heights, columns = SIDE, cell = CELL }
  return world:add_body { shape = shape, position = { -10, 0, -10 } }
end

local function add_tiles(world)
  local tile = kipup.box { size = { 1, 1, 20 } }
  for x = -9.5, 9.5 do
    world:add_body { shape = tile, position = { x, -0.5, 0 } }
  end
end

function props.add_floor(world)
  return world:add_body { shape = kipup.box { size = { 20, 1, 20 } }, position = { 0, -0.5, 0 } }
end

-- Each is level at y = 0, from -10 to 10.
props.GROUNDS = {
  { "a box", props.add_floor },
  { "a mesh", add_mesh },
  { "a height field", add_height_field },
  { "tiles", add_tiles },
}

function props.world(options)
  local world = kipup.world(options)
  return world, props.add_floor(world)
end

function props.all_asleep(bodies)
  for _, body in ipairs(bodies) do
    if not body.asleep then return false end
  end
  return true
end

return props
