require "kipup"
local Folder = require "spec.support.folder"
local data = require "spec.support.data"
local files = require "kipup.files"

describe("the whole API #slow", function()
  local folder
  before_each(function() folder = Folder.new() end)
  after_each(function() folder:remove() end)

  local function run(script, arguments)
    local line = "LUA_CPATH_5_4='%s/?.so' timeout 600 lua5.4 '%s' '%s' %s"
    local build, project = files.absolute(data.build), files.absolute "."
    local output, status = folder:shell(line:format(build, files.absolute(script), project, arguments))
    assert(status == 0, ("%s %s: %s"):format(script, arguments, output:sub(-3000)))
    return output
  end

  it("takes wrong and extreme arguments in any order (KIPUP_TRACE=1 shows each call)", function()
    for seed = 1, data.full and 100 or 1 do
      local worked, members = run("spec/hardening/monkey.lua", seed .. " 15"):match "(%d+) of (%d+) members worked"
      assert.is_true(worked / members > 0.9)
    end
  end)

  it("does the same in a coroutine as on the main thread", function()
    assert.is_true(tonumber(run("spec/hardening/coroutines.lua", ""):match "(%d+) members worked") > 250)
  end)

  it("is called from a sandbox, which loads no module and writes only in its folder", function()
    local script = folder:write("inner/try.lua", [[
      package.path = arg[1] .. "/?.lua"
      local world = require("kipup").world()
      require("spec.support.sandbox").enter "inner"
      print((pcall(require, "kipup_net")), (pcall(require, "kipup_viewer")), package.loadlib, os.execute)
      print((pcall(world.save, world, "inner/../outer.sav")), (pcall(io.open, "outer.txt", "w")), world:save "inner/a")
    ]])
    assert.equal("false\tfalse\tnil\tnil\nfalse\tfalse\ttrue\n", run(script, ""))
    assert.equal("inner\n", (folder:shell "ls"))
  end)
end)
