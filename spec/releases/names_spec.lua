local data = require "spec.support.data"

local function names_in(text)
  local names = {}
  for owner, line in text:gmatch "(%S+) ([^\n]*)" do
    for name in line:gmatch "%S+" do names[owner .. " " .. name] = true end
  end
  return names
end

local function names_from(command)
  local pipe <close> = assert(io.popen(command))
  return names_in(pipe:read "a")
end

describe("the public names", function()
  it("of every release are still there", function()
    local released, lost = names_from "cat spec/releases/*.txt", {}
    local present = names_from(("lua5.4 tools/dev/public_names.lua '%s/kipup'"):format(data.build))
    for name in pairs(released) do
      if not present[name] then lost[#lost + 1] = name end
    end
    table.sort(lost)
    assert.is_true(released["kipup.World overlap_sphere"])
    assert.same({}, lost)
  end)
end)
