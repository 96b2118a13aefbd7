-- luassert assertions about places, directions and states, whose failures say what was found.
local check = require "kipup.check"
local core = require "kipup.core"

local kind_of = core.api.type

local HISTORY_SHOWN = 8

local function position_of(where, name, value)
  local kind = kind_of(value)
  if kind == "Actor" or kind == "Character" or kind == "Body" then return value.position end
  return check.vec3(where, name, value)
end

local function show_point(point) return ("(%.4g, %.4g, %.4g)"):format(point:unpack()) end

local function show_place(value, position)
  local kind = kind_of(value)
  if kind == "vec3" or kind == "table" then return show_point(position) end
  return ("%s at %s"):format(kind == "Actor" and value or "the " .. kind:lower(), show_point(position))
end

local function story_of(actor)
  local history, lines = actor.history, {}
  for index = math.max(1, #history - HISTORY_SHOWN + 1), #history do
    local entry = history[index]
    lines[#lines + 1] = ("  %7.2f s  %s (%s)"):format(entry.tick / actor.world.hz, entry.state, entry.cause)
  end
  if actor.failure then lines[#lines + 1] = "  stopped by " .. actor.failure.message end
  if not actor.alive then lines[#lines + 1] = "  despawned" end
  return ('it is in "%s" at %.2f s, after:\n%s'):format(actor.state, actor.world.time, table.concat(lines, "\n"))
end

local check_actor, check_character = check.kind "Actor", check.kind "Character"

-- Each gives whether it holds, and a sentence with %s where "not " goes.
local ASSERTIONS = {}

local function escaped(text) return (text:gsub("%%", "%%%%")) end

local function sentence(subject, claim, found)
  return escaped(subject) .. " %sto " .. escaped(claim .. ", but " .. found)
end

function ASSERTIONS.within(subject, distance, target)
  local from, to = position_of("assert.within", "subject", subject), position_of("assert.within", "target", target)
  check.not_negative("assert.within", "distance", distance)
  local claim = ("be within %g m of %s"):format(distance, show_place(target, to))
  local apart = from:distance(to)
  return apart <= distance, sentence(show_place(subject, from), claim, ("it is %.4g m away"):format(apart))
end

function ASSERTIONS.near(expected, actual, tolerance)
  tolerance = check.not_negative("assert.near", "tolerance", tolerance or 1e-4)
  if kind_of(actual) ~= "quat" then return ASSERTIONS.within(actual, tolerance, expected) end
  local angle = actual:angle(check.quat("assert.near", "expected", expected))
  local claim = ("be within %g radians of %s"):format(tolerance, tostring(expected))
  return angle <= tolerance, sentence(tostring(actual), claim, ("it is turned %.4g from it"):format(angle))
end

function ASSERTIONS.facing(subject, target, tolerance)
  local character = kind_of(subject) == "Actor" and subject.character or subject
  check_character("assert.facing", "subject", character)
  tolerance = check.not_negative("assert.facing", "tolerance", tolerance or math.rad(1))
  local goal = position_of("assert.facing", "target", target)
  local direction = (goal - character.position):level()
  local angle = character.forward:angle(direction)
  local side = direction:dot(character.right) > 0 and "right" or "left"
  local claim = ("face %s within %.3g degrees"):format(show_place(target, goal), math.deg(tolerance))
  local found = ("that is %.1f degrees to its %s"):format(math.deg(angle), side)
  return angle <= tolerance, sentence(show_place(subject, character.position), claim, found)
end

local function is_in(actor, state) return actor.alive and actor.state == state end

function ASSERTIONS.in_state(actor, state)
  check_actor("assert.in_state", "actor", actor)
  return is_in(actor, state), sentence(tostring(actor), ('be in "%s"'):format(state), story_of(actor))
end

-- A state that is entered and left within one tick counts too.
function ASSERTIONS.eventually_in(actor, state, seconds)
  local world, reached = check_actor("assert.eventually_in", "actor", actor).world, is_in(actor, state)
  seconds = seconds or 10
  local _ <close> = world:observe("transition", function(who, _, to)
    reached = reached or who == actor and to == state
  end)
  world:run_until(function() return reached end, seconds)
  return reached, sentence(tostring(actor), ('reach "%s" within %g s'):format(state, seconds), story_of(actor))
end

local function adapt(assertion)
  return function(state, arguments)
    local holds, text = assertion(table.unpack(arguments, 1, arguments.n))
    arguments[1], arguments.n, arguments.nofmt = "Expected " .. text:format(state.mod and "" or "not "), 1, { true }
    return holds
  end
end

local function is_spatial(value) return type(value) == "userdata" or type(value) == "table" end

return function()
  local luassert, namespaces = require "luassert", require "luassert.namespaces"
  local stock_near, our_near = namespaces.assertion.near, adapt(ASSERTIONS.near)
  require("say"):set("assertion.kipup", "%s")
  for name, assertion in pairs(ASSERTIONS) do
    luassert:register("assertion", name, adapt(assertion), "assertion.kipup", "assertion.kipup")
  end
  -- Numbers keep the stock `near`, and its messages.
  local near = namespaces.assertion.near
  function near.callback(state, arguments, level)
    local is_ours = is_spatial(arguments[1])
    near.positive_message = is_ours and "assertion.kipup" or stock_near.positive_message
    near.negative_message = is_ours and "assertion.kipup" or stock_near.negative_message
    if is_ours then return our_near(state, arguments) end
    return stock_near.callback(state, arguments, level)
  end
end
