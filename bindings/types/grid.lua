---@meta

---@class kipup
local kipup = {}

---@class kipup.core
---@field new_grid fun(layout: table): kipup.Grid
---@field pack_grid fun(grid: kipup.Grid): string, boolean
---@field unpack_grid fun(bytes: string, layout: table): kipup.Grid?, string?, string?
---@field parse_grid fun(text: string, layout?: kipup.CellLayout): kipup.Grid?, string?, string?

---@alias kipup.Terrain "floor"|"wall"|"pit"|"unloaded"

---@class kipup.CellLayout
---@field cell? number The edge of a cell in metres, from 0.01; 1 by default.
---@field origin? kipup.Vector The lowest corner of the first cell; zero by default.

---@class kipup.GridOptions: kipup.CellLayout
---@field rows? string|string[] The letters of a map, a row to a line.
---@field width? integer With `depth`, in place of rows: a grid of plain floor, up to 4,096 cells a side.
---@field depth? integer

---One level floor of square cells, counted from 0, for bodies of any size.
---@class kipup.Grid: kipup.Space
---@field width integer Cells along x.
---@field depth integer Cells along z.
---@field cell number
---@field origin kipup.vec3
local Grid = {}

---Makes a grid from rows of text, or an empty one.
---@param options kipup.GridOptions
---@return kipup.Grid
function kipup.grid(options) end

---Reads a Moving AI map or a file of bare rows. A bad file raises an error that names its line.
---@param path string
---@param options? kipup.CellLayout
---@return kipup.Grid
function kipup.load_grid(path, options) end

---@class kipup.GridBakeOptions
---@field region kipup.Region The floor is at the height of its lower corner. That of the upper is not read.
---@field cell? number 1 by default.
---@field step? number How far ground may be above or below the floor; 0.35 by default.
---@field layers? string|string[] All by default.

---@class kipup.World
local World = {}

---Makes a grid from the static bodies, with walls, pits and headroom. Geometry blocks each cell that it enters.
---@param options kipup.GridBakeOptions
---@return kipup.Grid
function World:bake_grid(options) end

---The middle of a cell, on the floor.
---@param x integer
---@param z integer
---@return kipup.vec3
function Grid:center(x, z) end

---The cell under a point. Fails with "outside".
---@param point kipup.Vector
---@return integer? x, integer|string z, string? detail
function Grid:cell_at(point) end

---What a cell holds, apart from obstacles.
---@param x integer
---@param z integer
---@return kipup.Terrain terrain, kipup.Area area, integer weight, number headroom
function Grid:get(x, z) end

---The fields of a cell to write. The others stay as they are.
---@class kipup.GridCell
---@field terrain? kipup.Terrain
---@field area? kipup.Area
---@field weight? integer From 1 to 255. Multiplies the cost of the area.
---@field headroom? number In metres, or `math.huge` for no ceiling.

---Edits one cell.
---@param x integer
---@param z integer
---@param contents kipup.Terrain|kipup.GridCell
function Grid:set(x, z, contents) end

---Edits a box of cells, both corners included.
---@param x0 integer
---@param z0 integer
---@param x1 integer
---@param z1 integer
---@param contents kipup.Terrain|kipup.GridCell
function Grid:fill(x0, z0, x1, z1, contents) end

---Copies all of another grid in, with its first cell at x, z. This is how a region is loaded.
---@param x integer
---@param z integer
---@param source kipup.Grid
function Grid:paste(x, z, source) end

---A few boxes, each `{ x0, z0, x1, z1 }`, that cover the cells of the given terrains.
---@param terrain kipup.Terrain
---@param ... kipup.Terrain
---@return integer[][]
function Grid:boxes(terrain, ...) end

---@class kipup.WallOptions
---@field height? number 3 by default.
---@field floor? boolean Whether to lay a floor, with holes for pits; true by default.
---@field border? boolean Whether to wall the grid in, as paths take it to be; true by default.
---@field layer? string

---Adds the walls and a floor to a world as static boxes. Later edits do not move them.
---@param world kipup.World
---@param options? kipup.WallOptions
---@return kipup.Body[]
function Grid:raise_walls(world, options) end

---The way to one goal from everywhere, for many walkers to share.
---@param goal kipup.Vector
---@param options? { profile?: kipup.Profile|kipup.ProfileOptions }
---@return kipup.FlowField
function Grid:flow_field(goal, options) end

---Floods a grid from its goal as far as it is asked about, and follows the grid's changes.
---@class kipup.FlowField
---@field goal kipup.vec3 Can be set.
---@field profile kipup.Profile
---@field space kipup.Grid
local FlowField = {}

---Which way to go from a point: of unit length, or zero at the goal. Fails as `find_path` does.
---@param point kipup.Vector
---@return kipup.vec3? direction, string? code, string? detail
function FlowField:direction(point) end

---The place that `direction` aims at, which the body reaches in a straight line.
---@param point kipup.Vector
---@return kipup.vec3? target, string? code, string? detail
function FlowField:target(point) end

---The cost of the cell-to-cell way to the goal, which is its length where costs are 1.
---@param point kipup.Vector
---@return number? cost, string? code, string? detail
function FlowField:distance(point) end
