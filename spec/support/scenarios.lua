-- Moving AI's scenario files: pairs of cells, and the published length between them.
local data = require "spec.support.data"

local scenarios = {}

local function read(name, pattern, every)
  local found, count = {}, 0
  for line in io.lines(data.path(name)) do
    local fields = { line:match(pattern) }
    if #fields > 0 then
      for index, field in ipairs(fields) do fields[index] = tonumber(field) end
      if count % every == 0 then found[#found + 1] = fields end
      count = count + 1
    end
  end
  return found
end

-- One in `every`, each as { start x, start z, goal x, goal z, length }.
function scenarios.of_grid(map, every)
  return read("grid/" .. map .. ".map.scen", "^%d+%s+%S+%s+%d+%s+%d+" .. ("%s+([%d.]+)"):rep(5), every)
end

-- One in `every`, each as { start x, y, z, goal x, y, z, length }.
function scenarios.of_voxels(map, every)
  return read("voxel/" .. map .. ".3dmap.3dscen", "^" .. ("([%d.]+)%s+"):rep(7), every)
end

return scenarios
