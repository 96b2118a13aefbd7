---@meta

---@class kipup
local kipup = {}

---@class kipup.core
---@field new_voxels fun(layout: table): kipup.Voxels
---@field parse_voxels fun(text: string, layout?: table): kipup.Voxels?, string?, string?
---@field pack_voxels fun(voxels: kipup.Voxels): string, boolean
---@field unpack_voxels fun(bytes: string, layout: table): kipup.Voxels?, string?, string?

---@alias kipup.Voxel "free"|"solid"|"unloaded"

---@class kipup.VoxelLayout: kipup.CellLayout
---@field medium? "air"|"water" Water serves only a body that swims; air by default.

---@class kipup.VoxelOptions: kipup.VoxelLayout
---@field width integer Up to 2,048 voxels.
---@field height integer Up to 1,024.
---@field depth integer Up to 2,048.

---A sparse volume to fly or swim through. A position in it is the body's centre.
---@class kipup.Voxels: kipup.Space
---@field width integer Voxels along x.
---@field height integer
---@field depth integer
---@field cell number
---@field origin kipup.vec3
---@field medium "air"|"water"
local Voxels = {}

---Makes a volume of free voxels.
---@param options kipup.VoxelOptions
---@return kipup.Voxels
function kipup.voxels(options) end

---Reads a Moving AI voxel map. A bad file raises an error that names its line.
---@param path string
---@param options? kipup.VoxelLayout
---@return kipup.Voxels
function kipup.load_voxels(path, options) end

---@class kipup.VoxelBakeOptions
---@field region kipup.Region
---@field cell? number 1 by default.
---@field medium? "air"|"water"
---@field layers? string|string[] All by default.

---@class kipup.World
local World = {}

---Makes voxels from the static bodies. Geometry blocks each voxel that it enters, so thin walls survive.
---@param options kipup.VoxelBakeOptions
---@return kipup.Voxels
function World:bake_voxels(options) end

---The middle of a voxel.
---@param x integer
---@param y integer
---@param z integer
---@return kipup.vec3
function Voxels:center(x, y, z) end

---The voxel that holds a point. Fails with "outside".
---@param point kipup.Vector
---@return integer? x, integer|string y, integer|string z
function Voxels:cell_at(point) end

---What a voxel holds, apart from obstacles.
---@param x integer
---@param y integer
---@param z integer
---@return kipup.Voxel
function Voxels:get(x, y, z) end

---Edits one voxel.
---@param x integer
---@param y integer
---@param z integer
---@param contents kipup.Voxel
function Voxels:set(x, y, z, contents) end

---Edits a box of voxels, both corners included.
---@param x0 integer
---@param y0 integer
---@param z0 integer
---@param x1 integer
---@param y1 integer
---@param z1 integer
---@param contents kipup.Voxel
function Voxels:fill(x0, y0, z0, x1, y1, z1, contents) end

---Copies all of another volume in, with its first voxel at x, y, z. This is how a region is loaded.
---@param x integer
---@param y integer
---@param z integer
---@param source kipup.Voxels
function Voxels:paste(x, y, z, source) end
