-- What the makers of grids and of voxel spaces share: checks, and reading a file within a limit.
local check = require "kipup.check"

local maps = {}

local PIECE_BYTES = 1 << 20

maps.cell = check.between(0.01, 1000)

---A check for the number of cells along a side.
---@param most integer
---@return kipup.Check
function maps.side(most)
  return check.that(("a whole number from 1 to %d"):format(most), function(value)
    return math.type(value) and math.tointeger(value) and value >= 1 and value <= most
  end)
end

---Calls one of the core's makers, and raises its errors and failures in the name of `where`.
---@param where string
---@param prefix string
---@param maker function
---@param ... any
---@return any space
function maps.make(where, prefix, maker, ...)
  local ran, made, _, detail = pcall(maker, ...)
  if ran and made then return made end
  check.fail(where, "%s%s", prefix, ran and detail or tostring(made):match("[%w_]+_%a+: (.*)") or made)
end

---@param where string
---@param path string
---@param most_bytes integer
---@return string
local function read(where, path, most_bytes)
  local file <close>, why = io.open(path, "rb")
  if not file then check.fail(where, "cannot open %s", why) end
  ---@cast file file*
  local pieces = {}
  repeat
    local piece, fault = file:read(PIECE_BYTES)
    if fault then check.fail(where, "cannot read %s: %s", path, fault) end
    if piece and #pieces * PIECE_BYTES >= most_bytes then
      check.fail(where, "%s is larger than the limit of %d MB", path, most_bytes >> 20)
    end
    pieces[#pieces + 1] = piece
  until not piece
  return table.concat(pieces)
end

---@param where string
---@param path string
---@param options? kipup.CellLayout
---@param parse function
---@param most_bytes integer
---@return any space
function maps.load(where, path, options, parse, most_bytes)
  check.string(where, "path", path)
  return maps.make(where, path .. ": ", parse, read(where, path, most_bytes), options)
end

return maps
