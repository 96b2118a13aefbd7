-- Loads the optional viewer on first use.

---One of the viewer's modules.
---@param name string Such as "pictures".
---@return any? module, string? code, string? detail
return function(name)
  name = "kipup.viewer." .. name
  if not package.preload[name] then
    if not package.searchpath("kipup_viewer", package.cpath) then
      return nil, "no_viewer", "kipup_viewer.so was not found: the viewer is only built where SDL2 is installed"
    end
    package.loaded.kipup_viewer = nil
    local loaded, problem = pcall(require, "kipup_viewer")
    if not loaded then return nil, "no_viewer", (tostring(problem):gsub("%s*\n%s*", " ")) end
  end
  return (require(name))
end
