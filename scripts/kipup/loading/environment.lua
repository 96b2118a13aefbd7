-- The globals of the scripts that a world loads. Whatever in the standard library differs from one
-- process or platform to the next is replaced here, and the host's own globals stay as they are.
local core = require "kipup.core"
local values = require "kipup.values"

local environment = {}

local function copy_of(library)
  local copy = {}
  for name, value in pairs(library) do
    copy[name] = value
  end
  return copy
end

local function less_than(a, b) return a < b end

local function merge(from, to, first, middle, last, before)
  local left, right = first, middle + 1
  for place = first, last do
    if right > last or left <= middle and not before(from[right], from[left]) then
      to[place], left = from[left], left + 1
    else
      to[place], right = from[right], right + 1
    end
  end
end

-- A merge sort. The stock sort picks pivots by the clock, so it orders ties differently each time.
local function stable_sort(list, before)
  if before ~= nil and type(before) ~= "function" or type(list) ~= "table" then
    return table.sort(list, before) -- For its error.
  end
  local count, width = #list, 1
  local from, to = table.move(list, 1, count, 1, {}), {}
  while width < count do
    for first = 1, count, 2 * width do
      local middle, last = math.min(first + width - 1, count), math.min(first + 2 * width - 1, count)
      merge(from, to, first, middle, last, before or less_than)
    end
    from, to, width = to, from, 2 * width
  end
  table.move(from, 1, count, 1, list)
end

local function ordered_pairs(map)
  local meta = debug.getmetatable(map)
  if type(map) ~= "table" or meta and meta.__pairs then return pairs(map) end
  local keys, place = values.sorted_keys(map), 0
  return function()
    for index = place + 1, #keys do
      local value = rawget(map, keys[index])
      place = index
      if value ~= nil then return keys[index], value end
    end
    return nil, nil
  end, map, nil
end

local function new_math(world)
  local library = copy_of(math)
  for name, replacement in pairs(core.math) do
    library[name] = replacement
  end
  function library.random(...) return world:random(...) end
  function library.randomseed(seed) core.set_progress(world, world.tick, core.digest(seed or world.seed)) end
  return library
end

local function resume(thread, ...) return core.follow(coroutine.resume, thread, ...) end

local function results_or_error(thread, resumed, ...)
  if resumed then return ... end
  if coroutine.status(thread) == "dead" then coroutine.close(thread) end
  error((...), 0)
end

local function wrap(body)
  local thread = coroutine.create(body)
  return function(...) return results_or_error(thread, resume(thread, ...)) end
end

-- Lua calls a message handler with hooks off if the error came from one, so nothing could stop it.
local function protected_call(body, handler, ...)
  if type(handler) ~= "function" then return xpcall(body, handler, ...) end
  return xpcall(body, function(thrown)
    if type(thrown) == "string" and thrown:find "kipup: out of time$" then return thrown end
    return handler(thrown)
  end, ...)
end

---@param world kipup.World
---@param require_file fun(name: string): any
---@return table
function environment.new(world, require_file)
  local globals = setmetatable({}, { __index = _G })
  globals._G, globals.require, globals.pairs = globals, require_file, ordered_pairs
  globals.math, globals.table, globals.coroutine = new_math(world), copy_of(table), copy_of(coroutine)
  globals.table.sort, globals.xpcall = stable_sort, protected_call
  globals.coroutine.resume, globals.coroutine.wrap = resume, wrap -- So the time limit reaches inside.
  function globals.load(chunk, name, mode, own) return load(chunk, name, mode, own or globals) end
  return globals
end

---Remembers the globals, and returns a function that puts them back.
---@param globals table
---@return function
function environment.checkpoint(globals)
  local before = copy_of(globals)
  return function()
    for name in next, globals do
      globals[name] = nil
    end
    for name, value in next, before do
      globals[name] = value
    end
  end
end

return environment
