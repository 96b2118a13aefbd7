-- Finds a humanoid's head and limbs by the names that Mixamo, Unreal, Blender and Biped give them.
local models = require "kipup.rigs.model"

-- Each entry is a part, and then the names that it goes by. Each bone of a limb must hang from the
-- one before, which keeps helpers such as IK targets out.
local LIMBS = {
  { { "upper_arm", "upperarm", "arm", "uparm" }, { "forearm", "forearm", "lowerarm" }, { "hand", "hand", "wrist" } },
  {
    { "thigh", "thigh", "upleg", "upperleg" },
    { "shin", "shin", "calf", "leg", "lowerleg" },
    { "foot", "foot", "ankle" },
  },
}

local SIDES = { l = "left", left = "left", r = "right", right = "right" }
local PREFIXES = { mixamorig = true, def = true, bip = true, cc = true, base = true, j = true, b = true }

---"mixamorig:LeftUpLeg" and "DEF-upleg.L" both give "left upleg".
---@param name string
---@return string
local function plain(name)
  local side, words = "", {}
  for word in name:match("[^:|]*$"):gsub("(%l)(%u)", "%1 %2"):lower():gmatch("%a+") do
    if SIDES[word] then
      side = SIDES[word] .. " "
    elseif #words > 0 or not PREFIXES[word] then
      words[#words + 1] = word
    end
  end
  return side .. table.concat(words)
end

local function find(model, prefix, names, ancestor)
  for _, node in ipairs(model.nodes) do
    local name = node.is_joint and (not ancestor or models.hangs_from(node, ancestor)) and plain(node.name)
    for index = 2, name and #names or 0 do
      if name == prefix .. names[index] then return node end
    end
  end
end

---Adds what it finds to the bones that are known, by the name of the part.
---@param model kipup.Model
---@param known table<string, kipup.ModelNode>
return function(model, known)
  known.head = known.head or find(model, "", { "head", "head" })
  for _, side in ipairs { "left", "right" } do
    for _, limb in ipairs(LIMBS) do
      local above
      for _, names in ipairs(limb) do
        local part = side .. "_" .. names[1]
        known[part] = known[part] or find(model, side .. " ", names, above)
        above = known[part] or above
      end
    end
  end
end
