-- Prints what happens in a world.
local report = {}

local function say(world, stream, text) stream:write(("%8.2f  %s\n"):format(world.time, text)) end

---@param reload kipup.ReloadReport
---@return string
function report.describe_reload(reload)
  if not reload.ok then return "reload refused, the old code runs on: " .. reload.failure.message end
  local parts = { "swapped " .. (reload.swapped[1] and table.concat(reload.swapped, ", ") or "no behaviour") }
  for _, count in ipairs { "restarted", "deferred", "revived" } do
    if reload[count] > 0 then parts[#parts + 1] = ("%s %d"):format(count, reload[count]) end
  end
  if reload.old_tasks > 0 then parts[#parts + 1] = ("tasks still on the old code: %d"):format(reload.old_tasks) end
  return ("reloaded %s: %s"):format(table.concat(reload.files, ", "), table.concat(parts, "; "))
end

---Errors and refused reloads go to stderr, and the rest to stdout.
---@param world kipup.World
---@param is_quiet? boolean Leaves out the actors' comings, goings and transitions.
---@param is_muted? fun(): boolean? Silences everything while it gives true.
function report.follow(world, is_quiet, is_muted)
  local function observe(topic, describe)
    world:observe(topic, function(...)
      if is_muted and is_muted() then return end
      local text, is_trouble = describe(...)
      say(world, is_trouble and io.stderr or io.stdout, text)
    end)
  end
  observe("error", function(failure) return "error: " .. tostring(failure), true end)
  observe("reload", function(reload) return report.describe_reload(reload), not reload.ok end)
  observe("log", function(actor, text) return ("%s: %s"):format(actor, text) end)
  if is_quiet then return end
  observe("despawn", function(actor) return ("%s despawned"):format(actor) end)
  observe("transition", function(actor, from, to, cause)
    if not from then return ("%s spawned in %s"):format(actor, to) end
    return ("%s %s -> %s%s"):format(actor, from, to, cause == "return" and "" or " (" .. cause .. ")")
  end)
end

return report
