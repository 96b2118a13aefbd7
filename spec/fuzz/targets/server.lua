-- What a client sends to a server.
local kipup = require "kipup"
local match = require "spec.fuzz.match"

return {
  seeds = function() return { match.transcript(true) } end,
  run = function(bytes)
    local world <close> = kipup.world { on_error = "raise" }
    local server <close> = world:serve { game = match.game, transport = match.playback(bytes) }
    for tick = 1, match.TICKS do
      match.direct(server, tick)
      world:step()
    end
    return server.players[1] and not next(server.dropped)
  end,
  mutate = match.mutate,
}
