local host = require "kipup.cli.host"

---The modules of one of the command line's folders: a list of { name, module } in the order of
---their names, which also has each module under its name.
---@param folder string
---@return table
return function(folder)
  local found = {}
  for _, module_name in ipairs(host.modules) do
    local name = module_name:match("^kipup%.cli%." .. folder .. "%.([^.]+)$")
    if name then
      found[name] = require(module_name)
      found[#found + 1] = { name = name, module = found[name] }
    end
  end
  return found
end
