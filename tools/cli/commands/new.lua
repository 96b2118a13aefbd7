local core = require "kipup.core"
local files = require "kipup.files"
local host = require "kipup.cli.host"
local sessions = require "kipup.cli.session"
local values = require "kipup.values"

local command = { summary = "Make a small game, with a spec and settings for an editor." }

local EDITOR_SETTINGS = [[
{
  "runtime.version": "Lua 5.4",
  "workspace.library": [".kipup", "${3rd}/busted/library", "${3rd}/luassert/library"],
  "workspace.checkThirdParty": false
}
]]

function command.define(parser)
  parser:argument("folder", "Where to make it. No file that is already there is replaced."):argname "DIR"
  parser:flag("--types", "Only write DIR/.kipup, from which an editor completes the API.")
end

local function make_folders(path)
  if core.file_status(path) == "folder" then return end
  if path ~= "." and path ~= "/" and not path:find "%.%.$" then make_folders(files.folder_of(path)) end
  sessions.expect(core.make_folder(path))
end

local function write_all(folder, contents)
  for _, name in ipairs(values.sorted_keys(contents)) do
    local path = files.tidy(folder .. "/" .. name)
    make_folders(files.folder_of(path))
    sessions.expect(core.replace_file(path, contents[name]))
  end
end

local function gather()
  local game, types = { [".luarc.json"] = EDITOR_SETTINGS, [".gitignore"] = ".kipup/\n*.rec\n*.sav\n" }, {}
  for name, text in pairs(host.embedded_files()) do
    local in_template = name:match "^kipup/cli/template/(.*)"
    if in_template then game[in_template] = text end
    if not name:find "^kipup/cli/" then types[".kipup/" .. name] = text end
  end
  return game, types
end

function command.main(arguments)
  local folder = files.tidy(arguments.folder)
  local game, types = gather()
  if arguments.types then return write_all(folder, types) end
  if core.file_status(folder .. "/.gitignore") then game[".gitignore"] = nil end
  for _, name in ipairs(values.sorted_keys(game)) do
    if core.file_status(folder .. "/" .. name) then error(("%s/%s is already there"):format(folder, name), 0) end
  end
  write_all(folder, game)
  write_all(folder, types)
  print(("made %s. In it, try:\n  kipup play main.lua\n  kipup run main.lua --watch\n  kipup test"):format(folder))
end

return command
