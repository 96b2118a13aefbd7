-- The public maps, levels and rigs, which specs find through KIPUP_DATA.
local data = {}

local folder = os.getenv("KIPUP_DATA")

-- Whether KIPUP_FULL asks for whole data sets and long runs, and not only a sample.
data.full = os.getenv("KIPUP_FULL") == "1"

-- The folder of the build under test.
data.build = os.getenv("KIPUP_BUILD") or "build"

data.available = folder ~= nil

function data.path(name) return folder .. "/" .. name end

return data
