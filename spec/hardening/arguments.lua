-- Makes arguments from their declared types: mostly right, and now and then wrong or extreme.
local declarations = require "tools.dev.declarations"
local values = require "kipup.values"

local NUMBERS = { 0, 1, 1, 2, 3, 0.3, 0.5, 1.5, 4, 8, -1, -0.5 }
local EXTREMES = { 0 / 0, math.huge, -math.huge, 1e-30, 1e-4, 1e6, -1e6, 1e30, 2 ^ 31, math.mininteger, 1 << 40 }
local WORDS = { "", "a", "default", "default", "head", "pelvis", "swing", "idle", "Extra", "..\n.#", "\0", "%s" }
local PATHS = { "file.bin", "file.sav", "file.rec", "game.lua", "grid.map", "air.3dmap", "room.obj", "missing", "." }
local SPACES = { "kipup.Grid", "kipup.Navmesh", "kipup.Voxels", "kipup.JoinedSpace" }

local arguments = {}

local function ignore() end
local function pick(list) return list[math.random(#list)] end
local function chance(share) return math.random() < share end
local function number() return pick(chance(0.04) and EXTREMES or NUMBERS) end

arguments.pick, arguments.chance = pick, chance

local SIMPLE = {
  number = number,
  integer = function() return chance(0.06) and pick(EXTREMES) or math.random(0, 4) end,
  boolean = function() return chance(0.5) end,
  string = function() return pick(WORDS) end,
  path = function() return pick(PATHS) end,
  ["function"] = function() return function() return chance(0.5) end end,
  ["kipup.Vector"] = function() return { number(), number(), number() } end,
  ["kipup.Rotation"] = function() return { number(), number(), number(), 1 } end,
}

-- Splits at the separators that are outside all brackets.
local function split(text, separator)
  local parts, depth, first = {}, 0, 1
  for at, letter in (text .. separator):gmatch "()(.)" do
    depth = depth + (letter:find "[({<%[]" and 1 or letter:find "[)}>%]]" and -1 or 0)
    if letter == separator and depth == 0 then
      parts[#parts + 1], first = text:sub(first, at - 1):match "^ *(.-) *$", at + 1
    end
  end
  return parts
end

function arguments.show(value, depth)
  if not values.is_plain(value) or depth == 4 then return tostring(value) end
  local parts = {}
  for index, key in ipairs(values.sorted_keys(value)) do
    parts[index] = (key == index and "" or ("%s = "):format(key)) .. arguments.show(value[key], (depth or 0) + 1)
  end
  return "{ " .. table.concat(parts, ", ") .. " }"
end

-- A field that is declared as a function, in the form of any other function.
function arguments.as_callable(member)
  local list = (member.type or ""):match "^fun(%b())"
  if not list then return member end
  local callable = { name = member.name, separator = list:find "^%(self:" and ":" or ".", parameters = {} }
  for _, parameter in ipairs(split(list:sub(2, -2), ",")) do
    local name, kind = parameter:match "^(.-): (.*)"
    if name and name ~= "self" then table.insert(callable.parameters, { name = name, type = kind }) end
  end
  return callable
end

local Maker = {}
Maker.__index = Maker

-- `pool` has a list of objects for each class that is not a plain table.
function arguments.maker(classes, pool) return setmetatable({ classes = classes, pool = pool }, Maker) end

function Maker:anything()
  local cycle, object = {}, pick(self.pool[pick(values.sorted_keys(self.pool))])
  cycle[1], cycle.x = cycle, cycle
  return pick { pick(EXTREMES), pick(WORDS), {}, cycle, true, object, ignore, coroutine.create(ignore), { 1, 2 } }
end

function Maker:record(fields, depth)
  local record = {}
  for _, name in ipairs(values.sorted_keys(fields)) do
    local kind = fields[name].type
    if kind and (not kind:find "%?$" or chance(0.25)) then record[name] = self:make(kind, depth + 1) end
  end
  return record
end

-- The pool also has examples of the plain tables that chance would never get right.
function Maker:vary(example, class, depth)
  if not values.is_plain(example) then return example end
  local copy, fields = values.copy(example), declarations.members(self.classes, class)
  local name = pick(values.sorted_keys(fields))
  if chance(0.7) then copy[name] = self:make(fields[name].type, depth + 1) end
  return copy
end

function Maker:table_of(kind, depth)
  local made, item, pair = {}, kind:match "^(.*)%[%]$", kind:match "^table<(.*)>$"
  if item then
    for index = 1, math.random(0, 4) do made[index] = self:make(item, depth + 1) end
  elseif pair then
    local key = self:make(split(pair, ",")[1], depth + 1)
    if key == key then made[key] = self:make(split(pair, ",")[2], depth + 1) end
  elseif kind:find "^%[" then
    for index, part in ipairs(split(kind:sub(2, -2), ",")) do made[index] = self:make(part, depth + 1) end
  elseif kind:find "^{" then
    for _, field in ipairs(split(kind:sub(2, -2), ",")) do
      local name, optional, inner = field:match "^(.-)(%??): (.*)"
      made[name] = { type = inner .. optional }
    end
    return self:record(made, depth)
  elseif kind ~= "table" then
    return self:anything()
  end
  return made
end

function Maker:make(kind, depth)
  if chance(0.02) or depth > 6 then return self:anything() end
  kind = kind:find "^fun" and "function" or pick(split(kind:gsub("%?$", ""), "|"))
  if kind == "kipup.Space" then kind = pick(SPACES) end
  if SIMPLE[kind] then return SIMPLE[kind]() end
  if self.pool[kind] then return self:vary(pick(self.pool[kind]), kind, depth) end
  if kind:find '^".*"$' then return kind:sub(2, -2) end
  if kind:find "^%b()$" then return self:make(kind:sub(2, -2), depth) end
  local class = self.classes[kind]
  if not class then return self:table_of(kind, depth) end
  if class.alias then return self:make(class.alias, depth + 1) end
  return self:record(declarations.members(self.classes, kind), depth)
end

-- The arguments of a call, as table.pack gives them.
function Maker:for_call(member)
  local list = { n = #member.parameters }
  for index, parameter in ipairs(member.parameters) do
    local kind = parameter.name == "path" and parameter.type == "string" and "path" or parameter.type
    if not (parameter.name:find "%?$" and chance(0.4)) then list[index] = self:make(kind, 0) end
  end
  return list
end

return arguments
