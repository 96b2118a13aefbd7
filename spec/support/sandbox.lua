-- For a process that calls the API blindly. Once inside, it can load no native module, so it can
-- open no socket and no window; it can start no program; and it can write only in one folder.
local core = require "kipup.core"
local files = require "kipup.files"

local sandbox = {}

local function confined(folder, write)
  return function(path, ...)
    local inside = type(path) == "string" and files.absolute(path):sub(1, #folder + 1) == folder .. "/"
    if not inside then error(("the sandbox forbids writing %s"):format(path), 2) end
    return write(path, ...)
  end
end

-- There is no way back. Require what is needed, apart from the library's own modules, beforehand.
function sandbox.enter(folder)
  assert(not package.loaded.kipup_net and not package.loaded.kipup_viewer, "it is too late for the sandbox")
  folder = files.absolute(folder)
  package.cpath, package.path, package.searchers = "", "", { package.searchers[1] }
  local open, open_within = io.open, confined(folder, io.open)
  -- luacheck: push ignore 122
  package.loadlib, os.execute, os.tmpname, os.rename, io.popen, io.output = nil, nil, nil, nil, nil, nil
  io.open = function(path, mode) return ((mode or "r"):find "^rb?$" and open or open_within)(path, mode) end
  os.remove = confined(folder, os.remove)
  -- luacheck: pop
  core.replace_file, core.make_folder = confined(folder, core.replace_file), confined(folder, core.make_folder)
end

return sandbox
