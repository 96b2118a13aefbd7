-- Calls every public member with right, wrong and extreme arguments, in a seeded random order. It
-- must end, the process must live, and every error must be one that the library meant.
-- Run it in an empty folder: monkey.lua PROJECT SEED ROUNDS
local project, seed, rounds = arg[1], tonumber(arg[2]), tonumber(arg[3])
package.path = project .. "/?.lua"

local kipup = require "kipup"
local arguments = require "spec.hardening.arguments"
local declarations = require "tools.dev.declarations"
local fill_scene = require "spec.hardening.scene"
local is_slip = require "spec.support.slips"
local values = require "kipup.values"

local classes, pick, chance = declarations.read(project), arguments.pick, arguments.chance
pcall(require, "kipup_import")
require("spec.support.sandbox").enter "."

-- The sandbox lets none of the first three be made. The next two are only ever inherited,
-- and the last plays whole scenes under busted.
local WITHOUT_OBJECTS = {
  ["kipup.Picture"] = true, ["kipup.ContactSheet"] = true, ["kipup.UdpTransport"] = true,
  ["kipup.Space"] = true, ["kipup.Waiter"] = true, ["kipup.testing"] = true,
}
-- These run for as long as they are told to.
local TAKES_TIME = { step = true, run = true, run_until = true, seek = true }

local pool, tally, slips, trace = {}, {}, {}, os.getenv "KIPUP_TRACE"
local maker = arguments.maker(classes, pool)

local function keep(object, class)
  class = class or "kipup." .. kipup.type(object)
  if not classes[class] then return object end
  local list = pool[class] or {}
  pool[class], list[#list < 6 and #list + 1 or math.random(2, 6)] = list, object
  return object
end

local function begin_round()
  kipup.set_limits()
  for _, world in ipairs(pool["kipup.World"] or {}) do world:close() end
  for class in pairs(pool) do pool[class] = nil end
  fill_scene(keep)
end

local function list_members()
  local list = {}
  for _, class in ipairs(values.sorted_keys(declarations.public(classes))) do
    local members = declarations.members(classes, class)
    for _, name in ipairs(values.sorted_keys(members)) do
      assert(pool[class] or WITHOUT_OBJECTS[class] or not members[name].separator, "the scene has no " .. class)
      local object = pool[class] and pool[class][1]
      local member = object and type(object[name]) == "function" and arguments.as_callable(members[name])
      if object then list[#list + 1] = { class = class, member = member or members[name] } end
    end
  end
  for _, entry in ipairs(list) do entry.name = entry.class .. "." .. entry.member.name end
  return list
end

local function use(object, member)
  if member.separator then
    local list = maker:for_call(member)
    if TAKES_TIME[member.name] and list.n > 0 then list[list.n] = pick { 0, 1, -1, 0.1, "a" } end
    if trace then io.stderr:write("  ", member.name, " ", arguments.show(list), "\n") end
    if member.separator == "." then return object[member.name](table.unpack(list, 1, list.n)) end
    local is_native = type(object) == "userdata" and debug.getinfo(object[member.name], "S").what == "C"
    return object[member.name](is_native and chance(0.02) and maker:anything() or object, table.unpack(list, 1, list.n))
  end
  -- Overwriting the fields of a type that is a plain table would only break the script itself.
  local kind = kipup.type(object)
  local is_guarded = kind == "Actor" and not rawget(object, member.name) or type(object) == "userdata"
  if is_guarded and kind ~= "World" and chance(0.5) then object[member.name] = maker:make(member.type, 0) end
  return object[member.name]
end

local function judge(name, worked, ...)
  tally[name] = (tally[name] or 0) + (worked and 1 or 0)
  for index = 1, worked and select("#", ...) or 0 do keep((select(index, ...))) end
  if not worked and is_slip(...) then slips[name] = slips[name] or ... end
end

-- Some members work only in a task, since they wait.
local function attempt(entry)
  local object = pick(pool[entry.class])
  local function call() judge(entry.name, pcall(use, object, entry.member)) end
  local owner = entry.class == "kipup.Actor" and object or pool["kipup.World"][1]
  if not (chance(0.5) and pcall(owner.task, owner, call)) then call() end
end

math.randomseed(seed)
begin_round()
local members = list_members()
for round = 1, rounds do
  for call = 1, #members do
    local other, started = math.random(call, #members), os.clock()
    members[call], members[other] = members[other], members[call]
    if trace then io.stderr:write(round, " ", call, " ", members[call].name, "\n") end
    attempt(members[call])
    if call % 20 == 0 then judge("a tick", pcall(pool["kipup.World"][1].step, pool["kipup.World"][1])) end
    if os.clock() - started > 5 then print("slow: " .. members[call].name) end
    if call % 200 == 0 or call == #members then begin_round() end
  end
end

local working = 0
for _, entry in ipairs(members) do
  if (tally[entry.name] or 0) > 0 then working = working + 1 else print("always refused: " .. entry.name) end
end
for _, name in ipairs(values.sorted_keys(slips)) do print(("no clean error: %s: %s"):format(name, slips[name])) end
print(("%d of %d members worked"):format(working, #members))
os.exit(next(slips) == nil, true)
