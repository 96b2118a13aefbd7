-- Making grids from text and files.
local check = require "kipup.check"
local core = require "kipup.core"
local maps = require "kipup.maps"

local kipup = core.api

local MOST_BYTES = 64 << 20

local SIDE = maps.side(4096)
local GRID_OPTIONS = { rows = check.any, width = SIDE, depth = SIDE, cell = maps.cell, origin = check.vec3 }

---@param rows any
---@return string
local function text_of(rows)
  if type(rows) == "string" then return rows end
  if type(rows) ~= "table" then check.wrong("kipup.grid", "rows", "a string or a list of strings", rows) end
  for index, row in ipairs(rows) do check.string("kipup.grid", ("rows[%d]"):format(index), row) end
  return table.concat(rows, "\n")
end

---@param options kipup.GridOptions
---@return kipup.Grid
function kipup.grid(options)
  options = check.options("kipup.grid", options, GRID_OPTIONS)
  local layout = { cell = options.cell, origin = options.origin }
  if options.rows and not (options.width or options.depth) then
    return maps.make("kipup.grid", "", core.parse_grid, text_of(options.rows), layout)
  elseif options.rows or not (options.width and options.depth) then
    check.fail("kipup.grid", "give either rows, or a width and a depth")
  end
  return maps.make("kipup.grid", "", core.new_grid, options.width, options.depth, layout)
end

---@param path string
---@param options? kipup.CellLayout
---@return kipup.Grid
function kipup.load_grid(path, options)
  return maps.load("kipup.load_grid", path, options, core.parse_grid, MOST_BYTES)
end
