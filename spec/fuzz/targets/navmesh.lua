-- Navmesh files, with their checksums made good.
local core = require "kipup.core"
local fuzz = require "spec.fuzz.support"
local kipup = require "kipup"
local mutations = require "spec.fuzz.mutations"

local world = kipup.world()
kipup.grid({ rows = "....\n.#..\n....\n" }):raise_walls(world, { border = false })
world:add_body { shape = kipup.sphere { radius = 2 }, position = { 3, -1.8, 2 } }

local function baked()
  local navmesh = assert(world:bake_navmesh { cell = 0.17, tile = 3 })
  navmesh:add_link { from = { 0.5, 0, 0.5 }, to = { 3.5, 0, 0.5 }, kind = "teleport" }
  navmesh:add_area("mud", { position = { 2, 0, 2.5 }, radius = 0.5 })
  return navmesh
end

local function authored()
  local vertices = { { 0, 0, 0 }, { 4, 0, 0 }, { 4, 0, 4 }, { 0, 0, 4 }, { 40, 1, 4 }, { 40, 1, 0 }, { 44, 1, 9 } }
  local triangles = { { 1, 3, 2 }, { 1, 4, 3 }, { 2, 3, 5 }, { 2, 5, 6 }, { 6, 5, 7 } }
  return kipup.navmesh { shape = kipup.mesh { vertices = vertices, triangles = triangles }, areas = { "mud" } }
end

-- Places and sizes in bytes, as docs/navmeshes.md lays them out.
local PREFACE, ENTRY, ENTRY_SIZE = 24, 44, 32
local FIRST_ENTRY = ("<I4"):unpack(core.encode_navmesh(authored()), 13) - authored():stats().tiles * ENTRY
local TILE_COUNT = FIRST_ENTRY - 12

local function resealed(bytes)
  local size = #bytes >= PREFACE and ("<I4"):unpack(bytes, 13) or 0
  local header, body = bytes:sub(PREFACE + 1, PREFACE + size), PREFACE + size + 1
  if #header < FIRST_ENTRY then return bytes end
  local tiles = math.min(("<I4"):unpack(header, TILE_COUNT + 1), (#header - FIRST_ENTRY) // ENTRY)
  for tile = 1, tiles do
    local at = FIRST_ENTRY + (tile - 1) * ENTRY + ENTRY_SIZE
    local content = bytes:sub(body, tile < tiles and body + ("<I4"):unpack(header, at + 1) - 1 or -1)
    header = header:sub(1, at) .. ("<I4j"):pack(#content, core.hash(content)) .. header:sub(at + 13)
    body = body + #content
  end
  return bytes:sub(1, 16) .. ("<j"):pack(core.hash(header)) .. header .. bytes:sub(PREFACE + size + 1)
end

return {
  seeds = function() return { (core.encode_navmesh(baked())), (core.encode_navmesh(authored())) } end,
  run = function(bytes)
    bytes = resealed(bytes)
    local navmesh = fuzz.judge(core.decode_navmesh(bytes))
    if not navmesh then return false end
    assert(core.decode_navmesh((core.encode_navmesh(navmesh))))
    navmesh:stats()
    fuzz.try(navmesh.random_point, navmesh)
    local from, to = fuzz.explore(navmesh)
    if from then fuzz.try(navmesh.raycast, navmesh, from, to) end
    navmesh:unload { { 0, -1, 0 }, { 1, 1, 1 } }
    fuzz.judge(core.load_tiles(navmesh, bytes))
    if #bytes % 8 == 0 then pcall(navmesh.rebake, navmesh, world, { { 0, 0, 0 }, { 1, 1, 1 } }) end
    return true
  end,
  mutate = mutations.packed_number,
}
