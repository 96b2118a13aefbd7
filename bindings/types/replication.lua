---@meta

---@class kipup.core
---@field protocol_version integer
---@field level_hash fun(world: kipup.World): integer
---@field new_publisher fun(world: kipup.World): kipup.core.Publisher
---@field new_feed fun(world: kipup.World): kipup.core.Feed
---@field new_mirror fun(world: kipup.World, delay: number): kipup.core.Mirror
---@field new_predictor fun(world: kipup.World, character: kipup.Character): kipup.core.Predictor
---@field write_character_state fun(character: kipup.Character): string
---@field hold_character fun(character: kipup.Character, held: boolean)
---@field catch_up fun(character: kipup.Character)
---@field take_lease fun(character: kipup.Character, velocity: kipup.vec3, spin: kipup.vec3)
---@field shove_ragdoll fun(character: kipup.Character, velocity: kipup.vec3, spin: kipup.vec3)
---@field write_report fun(character: kipup.Character, epoch: integer): string?
local core = {}

---@param world kipup.World
---@param character kipup.Character
---@param epoch integer
---@param limits? kipup.OwnerLimits
---@return kipup.core.Lease, kipup.vec3 velocity, kipup.vec3 spin
function core.begin_lease(world, character, epoch, limits) end

---@class kipup.core.News
---@field kind "appeared"|"vanished"|"left_level"
---@field id integer
---@field body? kipup.Body
---@field character? kipup.Character

---@class kipup.core.Publisher
---@field capture fun(self: kipup.core.Publisher): kipup.core.News[]?
---@field describe fun(self: kipup.core.Publisher, id: integer): string?
---@field rewind fun(self: kipup.core.Publisher, tick: number, except: kipup.Character)
---@field restore fun(self: kipup.core.Publisher)
---@field free fun(self: kipup.core.Publisher)

---@class kipup.core.Feed
---@field plan fun(self: kipup.core.Feed, publisher: kipup.core.Publisher, focus: kipup.vec3)
---@field write fun(self: kipup.core.Feed, publisher: kipup.core.Publisher, room: integer): string, integer, integer
---@field acknowledge fun(self: kipup.core.Feed, newest: integer, earlier: integer)
---@field free fun(self: kipup.core.Feed)

---@class kipup.core.Mirror
---@field add fun(self: kipup.core.Mirror, id: integer, object: any, state: string): true?, string?
---@field remove fun(self: kipup.core.Mirror, id: integer)
---@field set_local fun(self: kipup.core.Mirror, id: integer, is_local: boolean)
---@field read fun(self: kipup.core.Mirror, packet: string): true?, string?
---@field receipt fun(self: kipup.core.Mirror): integer, integer
---@field advance fun(self: kipup.core.Mirror): number
---@field free fun(self: kipup.core.Mirror)

---@class kipup.core.Lease
---@field read fun(self: kipup.core.Lease, report: string): true?, string?, string?
---@field advance fun(self: kipup.core.Lease): kipup.vec3?, kipup.vec3?
---@field was_moved fun(self: kipup.core.Lease): boolean
---@field finish fun(self: kipup.core.Lease)
---@field free fun(self: kipup.core.Lease)

---@class kipup.core.Predictor
---@field begin_tick fun(self: kipup.core.Predictor)
---@field end_tick fun(self: kipup.core.Predictor)
---@field record fun(self: kipup.core.Predictor, sequence: integer)
---@field correct fun(self: kipup.core.Predictor, sequence: integer, state: string): boolean?, string?
---@field free fun(self: kipup.core.Predictor)

---The module kipup_net.
---@class kipup.core.net
---@field listen fun(host: string, port: integer, longest: integer, peers: integer): any, string?, string?
---@field connect fun(host: string, port: integer, longest: integer): kipup.UdpTransport?, string?, string?
