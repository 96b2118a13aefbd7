-- Checks that includes run one way through the layers. Usage: lua5.4 includes.lua FILE...

-- A layer may include itself and the layers of a lower rank.
local RANKS = {
  base = 1, geometry = 2, anim = 2, collision = 3, nav = 4, dynamics = 4, character = 5,
  ragdoll = 6, replication = 7, world = 8,
}

---@param layer string
---@param header string
---@return string? fault
local function check_layers(layer, header)
  if header:find("^lua") or header:find("^lauxlib") then return "the core never sees Lua" end
  local included = header:gsub("^kipup/", ""):match("^(%w+)/")
  if RANKS[included] and included ~= layer and RANKS[included] >= RANKS[layer] then
    return ("%s may not include %s"):format(layer, included)
  end
end

---@param path string
---@param header string
---@return string? fault
local function check_include(path, header)
  local is_internal = RANKS[header:match("^(%w+)/")] or header:find("^kit/") or header == "binding.h"
  local is_public = path:find("/include/kipup/")
  if is_public and not (header:find("^kipup/") or header:find("^std%w+%.h$")) then
    return "a public header includes only public and standard headers"
  end
  if is_internal and (path:find("^tools/") or path:find("^examples/")) then
    return "tools and examples use the public API only"
  end
  local layer = path:match("^runtime/include/kipup/(%w+)/") or path:match("^runtime/(%w+)/")
  if layer == nil or layer == "include" then return nil end
  return RANKS[layer] == nil and layer .. " is not a layer" or check_layers(layer, header)
end

local faults = 0
for _, path in ipairs(arg) do
  local number = 0
  for line in io.lines(path) do
    number = number + 1
    local header = line:match('^#%s*include%s+["<](.-)[">]')
    local fault = header and check_include(path, header)
    if fault then
      faults = faults + 1
      io.stderr:write(("%s:%d: %s: %s\n"):format(path, number, header, fault))
    end
  end
end
os.exit(faults == 0)
