-- Prints the API reference: all that can be reached from the public modules.
local declarations = require "tools.dev.declarations"

local classes, sorted_keys = declarations.read(), declarations.sorted_keys

local FIRST = { kipup = 1, ["kipup.World"] = 2, ["kipup.Behaviour"] = 3, ["kipup.Actor"] = 4, ["kipup.Character"] = 5 }

---@param name string
---@return string
local function short(name)
  return (name:gsub("kipup%.(%u)", "%1"):gsub("kipup%.(vec3)", "%1"):gsub("kipup%.(quat)", "%1"))
end

---@param ... string
local function print_row(...)
  local cells = {}
  for index, cell in ipairs { ... } do cells[index] = short(cell):gsub("|", "\\|") end
  print("| " .. table.concat(cells, " | ") .. " |")
end

---@param member kipup.dev.Member
local function print_function(member)
  local parameters, returns, notes = {}, {}, { member.about }
  for index, parameter in ipairs(member.parameters) do
    parameters[index] = parameter.name .. ": " .. parameter.type
    local name = parameter.name:gsub("%?", "")
    if parameter.about ~= "" then notes[#notes + 1] = ("`%s`: %s"):format(name, parameter.about) end
  end
  for index, result in ipairs(member.returns) do
    local name, about = result.about:match "^([%l.][^A-Z]-) (%u.*)"
    if not name and result.about:find "^%u" then name, about = "", result.about end
    returns[index] = (result.type .. " " .. (name or result.about)):gsub(" $", "")
    notes[#notes + 1] = about and (name ~= "" and not name:find "," and ("`%s`: "):format(name) or "") .. about
  end
  local call = ("`%s%s(%s)`"):format(member.separator, member.name, table.concat(parameters, ", "))
  print_row(call, returns[1] and "`" .. table.concat(returns, ", ") .. "`" or "", table.concat(notes, " "))
end

---@param name string
local function print_class(name)
  local class, fields, functions = classes[name], {}, {}
  print(("\n## %s\n"):format(short(name)))
  local parents = class.parents[1] and ("Has all of `%s`."):format(short(table.concat(class.parents, "`, `")))
  local summary = (class.about .. " " .. (parents or "")):match "^%s*(.-)%s*$"
  if summary ~= "" then print(summary .. "\n") end
  for _, key in ipairs(sorted_keys(class.members)) do
    table.insert(class.members[key].separator and functions or fields, class.members[key])
  end
  if fields[1] then print "| Field | Type | |\n|---|---|---|" end
  for _, field in ipairs(fields) do print_row("`" .. field.name .. "`", "`" .. field.type .. "`", field.about) end
  if functions[1] then print((fields[1] and "\n" or "") .. "| Call | Returns | |\n|---|---|---|") end
  for _, member in ipairs(functions) do print_function(member) end
end

local names = sorted_keys(declarations.public(classes), function(a, b)
  if FIRST[a] or FIRST[b] then return (FIRST[a] or 99) < (FIRST[b] or 99) end
  return a:lower() < b:lower()
end)

print "# API reference\n"
print "`./dev reference` makes this page from the type declarations. A `?` marks what may be nil or left out."
for _, name in ipairs(names) do
  if not classes[name].alias then print_class(name) end
end
print "\n## Aliases\n\n| Name | Stands for | |\n|---|---|---|"
for _, name in ipairs(names) do
  if classes[name].alias then print_row("`" .. name .. "`", "`" .. classes[name].alias .. "`", classes[name].about) end
end
