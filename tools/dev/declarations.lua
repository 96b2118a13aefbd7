-- Reads the LuaCATS declarations of the public API, for the reference and for the spec that holds
-- them against the bindings. A class's fields after the line "Internal from here on." are private.
local declarations = {}

local FOLDERS = "bindings/types scripts/kipup tools/viewer/types tools/viewer/scripts"

---@class kipup.dev.Member
---@field name string
---@field about string
---@field type? string Of a field.
---@field separator? string Of a function: "." or ":".
---@field parameters? { name: string, type: string, about: string }[]
---@field returns? { type: string, about: string }[]

---@class kipup.dev.Class
---@field about string
---@field parents string[]
---@field members table<string, kipup.dev.Member>
---@field alias? string

---Splits "type and the words after it". A type ends at a space outside brackets and quotes.
---@param text string
---@return string, string
local function split_type(text)
  local depth, quoted = 0, false
  for at, letter in text:gmatch "()(.)" do
    if letter == '"' then quoted = not quoted end
    if not quoted then depth = depth + (letter:find "[({<%[]" and 1 or letter:find "[)}>%]]" and -1 or 0) end
    local before = text:sub(at - 1, at - 1)
    local goes_on = before == ":" or before == "," and text:find "^fun%("
    if letter == " " and depth == 0 and not quoted and not goes_on then
      return text:sub(1, at - 1), (text:sub(at + 1):gsub("^# ", ""))
    end
  end
  return text, ""
end

---@param block string[]
---@return string
local function prose_of(block)
  local lines = {}
  for _, line in ipairs(block) do
    if line:find "^[@|]" then break end
    lines[#lines + 1] = line:match "^%s*(.-)%s*$"
  end
  return table.concat(lines, " ")
end

---@param classes table<string, kipup.dev.Class>
---@param name string
---@return kipup.dev.Class
local function class_named(classes, name)
  classes[name] = classes[name] or { about = "", parents = {}, members = {} }
  return classes[name]
end

---Reads a block's classes and aliases, and returns the last class.
---@param classes table<string, kipup.dev.Class>
---@param block string[]
---@return kipup.dev.Class?
local function read_types(classes, block)
  local class, is_public = nil, true
  for _, line in ipairs(block) do
    local tag, name, rest = line:match "^@(%a+) ([%w_.]+)%??:? ?(.*)"
    if tag == "class" or tag == "alias" then
      class, is_public = class_named(classes, name), true
      if class.about == "" then class.about = prose_of(block) end
      for parent in (tag == "class" and rest or ""):gmatch "[%w_.]+" do table.insert(class.parents, parent) end
      class.alias = tag == "alias" and split_type(rest) or nil
    elseif class and class.alias and line:find "^|" then
      class.alias = (class.alias .. "|" .. split_type(line:match "^|%s*(.*)")):gsub("^|", "")
    elseif line == "Internal from here on." then
      is_public = false
    elseif class and is_public and tag == "field" and name ~= "package" and name ~= "private" then
      local kind, about = split_type(rest)
      class.members[name] = { name = name, type = kind .. (line:find "^@field %S+%? " and "?" or ""), about = about }
    end
  end
  return class
end

---@param name string
---@param separator string
---@param block string[]
---@return kipup.dev.Member?
local function read_function(name, separator, block)
  local member = { name = name, separator = separator, about = prose_of(block), parameters = {}, returns = {} }
  for _, line in ipairs(block) do
    if line == "@package" or line == "@private" or line:find "^Internal" then return nil end
    local parameter, rest = line:match "^@param (%S+) (.*)"
    if parameter then
      local kind, about = split_type(rest)
      table.insert(member.parameters, { name = parameter, type = kind, about = about })
    elseif line:find "^@return " then
      local kind, about = split_type(line:sub(9))
      table.insert(member.returns, { type = kind, about = about })
    elseif line:find "^@type " then
      member.type, member.separator = split_type(line:sub(7)), nil
    end
  end
  return member
end

---@param classes table<string, kipup.dev.Class>
---@param path string
local function read_file(classes, path)
  local block, owners = {}, { ["core.api"] = class_named(classes, "kipup") }
  for line in io.lines(path) do
    if line:find "^%-%-%-" and not line:find "^%-%-%-@meta" then
      block[#block + 1] = line:sub(4)
    else
      local variable, value = line:match "^local ([%w_]+) = (.*)"
      local class = read_types(classes, block) or owners[value]
      local owner, separator, name = line:match "^function ([%w_.]-)([.:])([%w_]+)%("
      if not owner and block[1] then owner, separator, name = line:match "^([%w_]+)(%.)([%w_]+) = " end
      if variable then owners[variable] = class end
      if owners[owner] and not name:find "^__" then
        local members = owners[owner].members
        local member = read_function(name, separator, block)
        if member and not line:find "^function" then member.type, member.separator = member.type or "any", nil end
        members[name] = member or members[name]
      end
      block = {}
    end
  end
  read_types(classes, block)
end

---Every class and alias, by name.
---@param root? string The project's folder, if it is not the current one.
---@return table<string, kipup.dev.Class>
function declarations.read(root)
  local classes, prefix = {}, root or "."
  local listing <close> = assert(io.popen(("cd '%s' && find %s -name '*.lua' | LC_ALL=C sort"):format(prefix, FOLDERS)))
  for path in listing:lines() do read_file(classes, prefix .. "/" .. path) end
  return classes
end

---A class's members, with those that it inherits.
---@param classes table<string, kipup.dev.Class>
---@param name string
---@return table<string, kipup.dev.Member>
function declarations.members(classes, name)
  local members = {}
  for _, parent in ipairs(classes[name].parents) do
    local inherited = classes[parent] and declarations.members(classes, parent) or {}
    for key, member in pairs(inherited) do members[key] = member end
  end
  for key, member in pairs(classes[name].members) do members[key] = member end
  return members
end

---The names of all that can be reached from the public modules.
---@param classes table<string, kipup.dev.Class>
---@return table<string, true>
function declarations.public(classes)
  local reached = {}
  ---@param text string
  local function reach(text)
    for name in text:gmatch "kipup[%w_.]*" do
      local class = classes[name]
      if class and not reached[name] and not name:find "^kipup%.core" then
        reached[name] = true
        reach(table.concat(class.parents, " ") .. " " .. (class.alias or ""))
        for _, member in pairs(class.members) do
          reach(member.type or "")
          for _, part in ipairs(member.parameters or {}) do reach(part.type) end
          for _, part in ipairs(member.returns or {}) do reach(part.type .. " " .. part.about) end
        end
      end
    end
  end
  reach "kipup kipup.testing kipup.ability"
  return reached
end

---@param map table<string, any>
---@param order? fun(a: string, b: string): boolean
---@return string[]
function declarations.sorted_keys(map, order)
  local keys = {}
  for key in pairs(map) do keys[#keys + 1] = key end
  table.sort(keys, order)
  return keys
end

return declarations
