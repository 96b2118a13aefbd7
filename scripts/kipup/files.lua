-- Paths, and reading whole files.
local core = require "kipup.core"

local files = {}

---The same path with no ".", no needless ".." and no doubled slash.
---@param path string
---@return string
function files.tidy(path)
  local parts, root = {}, path:match "^/" or ""
  for part in path:gmatch "[^/]+" do
    if part == ".." and parts[1] and parts[#parts] ~= ".." then
      parts[#parts] = nil
    elseif part ~= "." and not (part == ".." and root == "/") then
      parts[#parts + 1] = part
    end
  end
  local tidied = root .. table.concat(parts, "/")
  return tidied == "" and "." or tidied
end

---@param path string
---@return string
function files.absolute(path) return files.tidy(path:find "^/" and path or core.current_folder() .. "/" .. path) end

---@param path string
---@return string
function files.folder_of(path) return files.tidy(path .. "/..") end

---@param path string
---@param most_bytes integer
---@return string? content, "io"? code, string? detail
function files.read(path, most_bytes)
  local kind, size, detail = core.file_status(path)
  if not kind then return nil, "io", detail --[[@as string]] end
  local function refuse(cause) return nil, "io", ("cannot read %s: %s"):format(path, cause) end
  if kind ~= "file" then return refuse(kind == "folder" and "it is a folder" or "it is not an ordinary file") end
  if size > most_bytes then return refuse(("it is larger than %d MB"):format(most_bytes >> 20)) end
  local file <close>, cause = io.open(path, "rb")
  if not file then return nil, "io", "cannot read " .. cause end
  local content, why = file:read "a"
  if not content then return refuse(why) end
  return content
end

return files
