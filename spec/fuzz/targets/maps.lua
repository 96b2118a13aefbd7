-- Grids and voxels, as text and packed. The first byte picks the reader.
local core = require "kipup.core"
local fuzz = require "spec.fuzz.support"
local kipup = require "kipup"
local mutations = require "spec.fuzz.mutations"

local GRID = "type octile\nheight 4\nwidth 9\nmap\n..@..S...\n.T..W.3_.\n..O#.G?..\n.........\n"
local VOXELS = "voxel 20 6 18\nsolids 4\n1 2 3\n15 0 16\n16 1 16\n17 5 0\n"
local GRID_LAYOUT, VOXEL_LAYOUT = { width = 9, depth = 4 }, { width = 20, height = 6, depth = 18 }
local MOST_EXPLORED_CELLS = 20000

local READERS = {
  g = function(bytes) return core.parse_grid(bytes) end,
  v = function(bytes) return core.parse_voxels(bytes) end,
  G = function(bytes) return core.unpack_grid(bytes, GRID_LAYOUT) end,
  V = function(bytes) return core.unpack_voxels(bytes, VOXEL_LAYOUT) end,
}

local PROFILE = kipup.profile { radius = 0.6, abilities = { "fly", "swim" }, costs = { mud = 3 } }

local function check_round_trip(space)
  local layout = { width = space.width, depth = space.depth }
  local pack, unpack = core.pack_grid, core.unpack_grid
  if space.kind == "voxels" then pack, unpack, layout.height = core.pack_voxels, core.unpack_voxels, space.height end
  local packed = pack(space)
  assert(#pack(assert(unpack(packed, layout))) == #packed, "it changes when it is saved")
end

return {
  seeds = function()
    local voxels = core.parse_voxels(VOXELS)
    voxels:fill(3, 0, 3, 18, 4, 9, "solid")
    voxels:set(0, 5, 9, "unloaded")
    return {
      "g" .. GRID, "g\xEF\xBB\xBF..#\r\n.9.\r\n", "v" .. VOXELS,
      "G" .. core.pack_grid(core.parse_grid(GRID)), "V" .. core.pack_voxels(voxels),
    }
  end,
  run = function(bytes)
    local read = READERS[bytes:sub(1, 1)]
    local space = read and fuzz.judge(read(bytes:sub(2)))
    if not space then return false end
    local is_grid = space.kind == "grid"
    if space.width * space.depth * (is_grid and 1 or space.height) > MOST_EXPLORED_CELLS then return true end
    check_round_trip(space)
    fuzz.explore(space, PROFILE)
    local from, to = fuzz.explore(space)
    if is_grid and from then space:flow_field(to):direction(from) end
    return true
  end,
  mutate = function(bytes) return (bytes:find "^%l" and mutations.written_number or mutations.packed_number)(bytes) end,
}
