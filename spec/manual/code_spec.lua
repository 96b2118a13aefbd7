-- The code in the docs and the examples runs as it stands.
require "kipup"
local Folder = require "spec.support.folder"
local data = require "spec.support.data"
local files = require "kipup.files"

local ROOT, BUILD = files.absolute ".", files.absolute(data.build)

local function list(pattern)
  local listing <close> = assert(io.popen("ls " .. pattern))
  local paths = {}
  for path in listing:lines() do paths[#paths + 1] = path end
  return paths
end

local function read(path) return assert(files.read(path, 1 << 20)) end

-- A spec runs under busted, a game for ten seconds, and anything else under the stock interpreter.
local function run(folder, path, text)
  local line = ("LUA_CPATH_5_4='%s/?.so;;' lua5.4 %s"):format(BUILD, path)
  if text:find "\ndescribe%(" then line = '"$KIPUP" test ' .. path end
  if text:find "\nreturn {.*start =" then line = '"$KIPUP" run --ticks 600 --time-limit 0 ' .. path end
  local output, status = folder:shell(line)
  assert(status == 0, output)
end

describe("the manual #slow", function()
  for _, page in ipairs(list "README.md docs/*.md") do
    it(page .. " has code that runs, and links that lead somewhere", function()
      local folder, text = Folder.new(), read(page)
      finally(function() folder:remove() end)
      folder:shell(("ln -s '%s/examples' examples"):format(ROOT))
      -- A block may name the file that it is, for later ones to use. A fragment need only compile.
      for label, block in text:gmatch "\n```lua ?([^\n]*)\n(.-\n)```" do
        assert(load(block, "=" .. page))
        local path = label:find "%.lua$" and label or "block.lua"
        folder:write(path, block)
        if label ~= "fragment" then run(folder, path, "\n" .. block) end
      end
      for link in text:gsub("\n```.-\n```", ""):gmatch "%]%(([%w_./-]+)[#)]" do
        assert(io.open(files.folder_of(page) .. "/" .. link)):close()
      end
    end)
  end

  it("has a reference that is up to date", function()
    local generated <close> = assert(io.popen "lua5.4 tools/dev/reference.lua")
    assert(generated:read "a" == read "docs/reference.md", "run ./dev reference")
  end)
end)

describe("the example #slow", function()
  for _, path in ipairs(list "examples/*.lua examples/*/main.lua") do
    if not path:find "_spec" then
      it(path .. " runs", function()
        local folder = Folder.new()
        finally(function() folder:remove() end)
        run(folder, ("'%s/%s'"):format(ROOT, path), read(path))
      end)
    end
  end
end)
