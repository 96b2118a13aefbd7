-- Writing pictures and traces.
local core = require "kipup.core"

local output = {}

---@param path string
---@param mode openmode
---@param bytes string
---@return true? written, string? code, string? detail
local function write(path, mode, bytes)
  local file, problem = io.open(path, mode)
  if file then
    local _, write_problem = file:write(bytes)
    local _, close_problem = file:close()
    problem = write_problem or close_problem
    if not problem then return true end
    problem = path .. ": " .. problem
  end
  return nil, "io", "cannot write " .. problem
end

---@param path string
---@param bytes string
---@return true? written, string? code, string? detail
function output.write(path, bytes) return write(path, "wb", bytes) end

---Finds out whether a file could be written, and leaves it as it was.
---@param path string
---@return boolean? writable, string? code, string? detail
function output.probe(path)
  local kind = core.file_status(path)
  if kind == "other" then return true end -- Opening a pipe would end it for its reader.
  local writable, code, detail = write(path, "ab", "")
  if writable and not kind then os.remove(path) end
  return writable, code, detail
end

return output
