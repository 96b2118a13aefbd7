-- Calls the whole API with right, wrong and extreme arguments, in a seeded random order. Any error
-- is fine. It must end, and the process must live. Usage: monkey.lua PROJECT SEED CALLS
local kipup = require "kipup"
local core = require "kipup.core"

local project, seed, calls = arg[1], tonumber(arg[2]), tonumber(arg[3])
local declarations = dofile(project .. "/tools/dev/declarations.lua")
local classes, members_of = declarations.read(project), declarations.members
local dice = kipup.world { seed = seed }

-- These open sockets or windows, wait in real time, or limit this very script.
local LEFT_OUT = {
  listen = true, connect = true, play = true, screenshot = true, contact_sheet = true, set_limits = true,
}
-- These run for as long as they are told to.
local TAKES_TIME = { step = true, run = true, run_until = true, seek = true }

local NUMBERS = { 0, 1, 2, 3, 0.3, 0.5, 1.5, 4, 8, -1, -0.5 }
local EXTREMES = { 0 / 0, math.huge, -math.huge, 1e-30, 1e-4, 1e6, -1e6, 1e30, 2 ^ 31, math.mininteger, 1 << 40 }
local WORDS = { "", "a", "default", "head", "pelvis", "swing", "idle", "file.bin", "....\n.#..\n....", "\0", "%s" }

local function pick(list) return list[dice:random(#list)] end
local function chance(share) return dice:random() < share end

local pool, kinds = {}, {}

local function keep(value)
  local kind = kipup.type(value)
  if not classes["kipup." .. kind] or kind == "vec3" then return end
  if not pool[kind] then pool[kind], kinds[#kinds + 1] = {}, kind end
  pool[kind][#pool[kind] < 6 and #pool[kind] + 1 or dice:random(2, 6)] = value
end

local function number() return pick(chance(0.06) and EXTREMES or NUMBERS) end

local function anything()
  local cycle = {}
  cycle[1], cycle.x = cycle, cycle
  return pick { pick(EXTREMES), pick(WORDS), {}, cycle, true, pick(pool[pick(kinds)]), print, io.stdout, { 1, 2 } }
end

local make

local function make_table(name, depth)
  local members, names, options = members_of(classes, name), {}, {}
  for key in pairs(members) do names[#names + 1] = key end
  table.sort(names)
  for _, key in ipairs(names) do
    local kind = members[key].type
    if kind and (not kind:find "%?$" or chance(0.25)) then options[key] = make(kind, depth + 1) end
  end
  return options
end

local SIMPLE = {
  number = number,
  integer = function() return chance(0.06) and pick(EXTREMES) or dice:random(0, 6) end,
  boolean = function() return chance(0.5) end,
  string = function() return pick(WORDS) end,
  ["kipup.Vector"] = function() return { number(), number(), number() } end,
  ["kipup.Rotation"] = function() return { number(), number(), number(), 1 } end,
}
SIMPLE["kipup.vec3"], SIMPLE["kipup.quat"] = SIMPLE["kipup.Vector"], SIMPLE["kipup.Rotation"]

local function make_one(kind, depth)
  local class, name, item = classes[kind], kind:match "^kipup%.(%w+)$", kind:match "^(.*)%[%]$"
  if SIMPLE[kind] then return SIMPLE[kind]() end
  if kind:find '^"' then return kind:sub(2, -2) end
  if name == "Space" then name = pick { "Grid", "Navmesh", "Voxels" } end
  if pool[name] then return pick(pool[name]) end
  if class then return class.alias and make(class.alias, depth + 1) or make_table(kind, depth) end
  local made = {}
  for index = 1, item and dice:random(0, 5) or 0 do made[index] = make(item, depth + 1) end
  return item and made or anything()
end

function make(kind, depth)
  if chance(0.03) or depth > 6 then return anything() end
  if kind:find "^fun" then return function() return chance(0.5) end end
  local fields, options = kind:match "^{(.*)}%??$", {}
  for key, field in (fields or ""):gmatch "([%w_]+)%??: ([^, ]+)" do options[key] = make(field, depth + 1) end
  if fields then return options end
  for option in kind:gsub("[()?]", ""):gmatch "[^|]+" do options[#options + 1] = option end
  return make_one(pick(options), depth)
end

local function begin()
  for _, world in ipairs(pool.World or {}) do world:close() end
  pool, kinds = {}, {}
  local world, grid = kipup.world { on_error = function() end }, kipup.grid { rows = { "......", "..#...", "......" } }
  grid:raise_walls(world)
  local Extra = kipup.behaviour("Extra", { profile = {} })
  local actor, ball = world:spawn(Extra, { position = { 1, 0, 1 } }), kipup.sphere { radius = 0.3 }
  for _, value in ipairs {
    world, grid, Extra, actor, actor.character, actor.character.ragdoll, ball, world:bake_navmesh(),
    world:add_body { shape = ball, position = { 4, 1, 1 }, motion = "dynamic" },
    kipup.voxels { width = 4, height = 4, depth = 4 },
  } do keep(value) end
end

local function keep_results(ok, ...)
  for index = 1, ok and select("#", ...) or 0 do keep((select(index, ...))) end
  return ok
end

local function use(object, member)
  if not member.separator and chance(0.5) then return object[member.name] end
  if not member.separator then
    object[member.name] = make(member.type, 0)
    return nil
  end
  local arguments = { n = #member.parameters }
  for index, parameter in ipairs(member.parameters) do
    if not (parameter.name:find "%?$" and chance(0.3)) then arguments[index] = make(parameter.type, 0) end
    local is_duration = TAKES_TIME[member.name] and not parameter.type:find "^fun"
    if is_duration then arguments[index] = pick { 0, 1, -1, 0.1, "a" } end
  end
  if member.separator == "." then return object[member.name](table.unpack(arguments, 1, arguments.n)) end
  return object[member.name](chance(0.01) and anything() or object, table.unpack(arguments, 1, arguments.n))
end

local sorted_members = setmetatable({}, {
  __index = function(known, class)
    local list = {}
    for name, member in pairs(members_of(classes, class)) do
      local is_left_out = LEFT_OUT[name] and class ~= "kipup.Character" or class == "kipup" and not member.separator
      if not is_left_out then list[#list + 1] = member end
    end
    table.sort(list, function(a, b) return a.name < b.name end)
    known[class] = list
    return list
  end,
})

local worked, trace = 0, os.getenv "KIPUP_TRACE"
for call = 0, calls - 1 do
  if call % 400 == 0 then begin() end
  local kind = chance(0.25) and "World" or pick(kinds)
  local object, class = pick(pool[kind]), "kipup." .. kind
  if chance(0.12) then object, class = kipup, "kipup" end
  local member, started = sorted_members[class][1] and pick(sorted_members[class]), os.clock()
  -- Overwriting the fields of a type that is a plain table would only break the script itself.
  if member and (member.separator or type(object) == "userdata" and kind ~= "World") then
    if trace then io.stderr:write(call, " ", class, " ", member.name, "\n") end
    if keep_results(pcall(use, object, member)) then worked = worked + 1 end
  end
  if call % 20 == 0 then pcall(core.World.step, pool.World[1]) end
  if os.clock() - started > 5 then print(("slow: call %d, %s.%s"):format(call, class, member.name)) end
end
print(("%d of %d calls worked"):format(worked, calls))
