-- The process's one display. Pictures borrow the window while there is one.
local native = require "kipup.viewer.native"

local displays = {}

---@type kipup.viewer.Display?
local current

function displays.close()
  if current then current:close() end
  current = nil
end

---@param title? string
---@param width integer
---@param height integer
---@return kipup.viewer.Display? display, string? code, string? detail
function displays.open(title, width, height)
  displays.close()
  local code, detail
  current, code, detail = native.open(title, width, height)
  return current, code, detail
end

---@return kipup.viewer.Display? display, string? code, string? detail
function displays.any()
  if current then return current end
  return displays.open(nil, 16, 16)
end

return displays
