-- What a server sends to a client.
local fuzz = require "spec.fuzz.support"
local kipup = require "kipup"
local match = require "spec.fuzz.match"

return {
  seeds = function() return { match.transcript(false) } end,
  run = function(bytes)
    local world <close> = kipup.world { on_error = "raise" }
    local client <close> = world:join { game = match.game, transport = match.playback(bytes), delay = 0.03 }
    for _ = 1, match.TICKS + 3 do
      if not client.closed then world:step() end
    end
    if client.closed then return fuzz.judge(nil, client.code, client.detail) end
    return client.actor and not client.dropped.malformed
  end,
  mutate = match.mutate,
}
