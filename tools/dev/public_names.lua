-- Prints every name that users may depend on, after its owner: a Lua class, the C headers, a C
-- struct or a command. Usage: public_names.lua PROGRAM
local declarations = require "tools.dev.declarations"

---@param command string
---@return string
local function output_of(command)
  local pipe <close> = assert(io.popen(command))
  return pipe:read "a"
end

local owners = {}

---@param owner string
---@param name string
local function note(owner, name)
  owners[owner] = owners[owner] or {}
  owners[owner][name] = true
end

local function note_lua()
  local classes = declarations.read()
  for name in pairs(declarations.public(classes)) do
    for member in pairs(declarations.members(classes, name)) do note(name, member) end
    for choice in (classes[name].alias or ""):gmatch '"[%w_]+"' do note(name, choice) end
  end
end

local function note_c()
  local text = output_of "find runtime/include bindings/include -name '*.h' -exec cat {} +":gsub("//[^\n]*", "")
  for name in text:gmatch "%f[%w_][kK][pP]_[%w_]+" do note("C", name) end
  for fields, name in text:gmatch "typedef struct [%w_]+ (%b{}) ([%w_]+);" do
    for field in fields:gsub("%b[]", ""):gmatch "([%w_]+)[,;]" do note(name, field) end
  end
end

---@param program string
local function note_commands(program)
  for command in output_of "ls tools/cli/commands":gmatch "(%w+)%.lua" do
    local help = output_of(("'%s' %s --help"):format(program, command))
    for flag in help:gmatch "[[ ](%-%-?%a[%w-]*)" do note("command." .. command, flag) end
  end
end

note_lua()
note_c()
note_commands(arg[1])
for _, owner in ipairs(declarations.sorted_keys(owners)) do
  print(owner .. " " .. table.concat(declarations.sorted_keys(owners[owner]), " "))
end
