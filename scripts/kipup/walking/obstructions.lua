-- What a walker does about a body in its way that may leave by itself, such as a door that is
-- sliding open or a passing cart.
local obstructions = {}

local LOOK_SECONDS = 0.1
local CREEPING = 0.1 -- Metres a second. A slower prop is only settling.

---A script may move a body by hand, with no velocity, so this watches it for a tick.
---@param actor kipup.Actor
---@param body kipup.Body
---@return boolean
function obstructions.is_moving(actor, body)
  if body.motion == "static" then return false end
  if body.motion == "dynamic" then return body.velocity:length() > CREEPING end
  local position, rotation = body.position, body.rotation
  actor:wait()
  return not body.alive or body.position ~= position or body.rotation ~= rotation
end

---Walks up to a body, and stands there until it is out of the way or a new plan is due.
---@param walk kipup.Walk
---@param body kipup.Body
---@param ahead kipup.vec3 A place on the walker's way, past where the body stops it.
---@param seconds number The longest that one walk waits for one body, all told.
---@return boolean ended False if the time ran out.
function obstructions.wait_out(walk, body, ahead, seconds)
  local character, waited = walk.character, walk.waited
  while (waited[body] or 0) < seconds do
    waited[body] = (waited[body] or 0) + LOOK_SECONDS
    if character.mode ~= "standing" or walk:is_out_of_date() then return true end
    local _, _, _, reached, obstacle = character:can_move(ahead)
    if obstacle ~= body then return true end
    ---@cast reached -nil
    if character.position:distance(reached) > character.radius + walk.speed * LOOK_SECONDS then
      character:steer(reached, walk.speed, walk.steering)
    else
      walk:halt()
    end
    walk.actor:wait(LOOK_SECONDS)
    walk:renew_patience()
  end
  return false
end

return obstructions
