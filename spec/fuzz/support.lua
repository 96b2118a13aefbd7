-- What the targets share: scratch files, the judging of refusals, and the use of a space.
local is_slip = require "spec.support.slips"
local kipup = require "kipup"

local fuzz = { folder = assert(os.getenv "KIPUP_FUZZ_FOLDER") }

function fuzz.path(name) return fuzz.folder .. "/" .. name end

function fuzz.write(name, bytes)
  os.remove(fuzz.path(name)) -- Some file systems flush a file that is overwritten.
  local file <close> = assert(io.open(fuzz.path(name), "wb"))
  assert(file:write(bytes))
  return fuzz.path(name)
end

function fuzz.read(name)
  local file <close> = assert(io.open(fuzz.path(name), "rb"))
  return file:read "a"
end

function fuzz.pick(list) return list[math.random(#list)] end

-- Passes on the first result. Without one, the detail must be a refusal that was meant.
function fuzz.judge(result, code, detail)
  if result == nil and (type(detail) ~= "string" or is_slip(detail)) then
    error(("no clean refusal: %s, %s"):format(code, detail))
  end
  return result
end

-- The same for a function that refuses by raising an error.
function fuzz.try(work, ...)
  local worked, result, code, detail = pcall(work, ...)
  if worked then return fuzz.judge(result, code, detail) end
  return fuzz.judge(nil, "raised", result)
end

-- Searches across a space, with and without an obstacle. Its bounds may be out of any call's range.
function fuzz.explore(space, profile)
  local lower, upper = space:bounds()
  local from = fuzz.try(space.nearest, space, lower, { profile = profile })
  local to = fuzz.try(space.nearest, space, upper, { profile = profile })
  if not (from and to) then return end
  fuzz.try(space.is_clear, space, from, to, profile)
  local path = fuzz.try(space.find_path, space, from, to, { profile = profile, partial = true })
  assert(not path or path.length >= 0 and path.cost >= 0, "a path has no length")
  local _ <close> = fuzz.try(space.add_obstacle, space, { position = (from + to) / 2, size = kipup.vec3(1, 2, 1) })
  if path then path:is_valid() end
  fuzz.try(space.find_path, space, to, from, { profile = profile, method = "astar" })
  return from, to
end

return fuzz
