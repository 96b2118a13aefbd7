require "kipup"
local Folder = require "spec.support.folder"
local data = require "spec.support.data"
local files = require "kipup.files"

describe("the whole API, called at random with wrong and extreme arguments #slow", function()
  it("never crashes or hangs the process", function()
    local folder, project = Folder.new(), files.absolute "."
    finally(function() folder:remove() end)
    local line = "LUA_CPATH_5_4='%s/?.so' timeout 300 lua5.4 '%s/spec/hardening/monkey.lua' '%s' %d 8000"
    for seed = 1, data.full and 200 or 3 do
      local output, status = folder:shell(line:format(files.absolute(data.build), project, project, seed))
      assert(status == 0, ("seed %d (KIPUP_TRACE=1 names each call): %s"):format(seed, output:sub(-3000)))
      assert.is_true(tonumber(output:match "(%d+) of 8000 calls worked") > 2000)
    end
  end)
end)
