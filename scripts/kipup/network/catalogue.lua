-- What a server has told its clients exists, and the messages that tell them.
local codec = require "kipup.network.codec"
local core = require "kipup.core"
local messages = require "kipup.network.messages"
local records = require "kipup.actors.records"
local values = require "kipup.values"

local message = messages.write

local catalogues = {}

local NO_FIELDS = {}
local UNSETTLED = {}
local RECORD = records.KEY
local FIELD_OF_KIND = { A = "actor", C = "character", B = "body" }

---@class kipup.core.Entry
---@field id integer
---@field body? kipup.Body
---@field character? kipup.Character
---@field actor? kipup.Actor
---@field state? string As last sent.
---@field memory table<string, { outcome?: string, message?: string }> As last sent.
---@field settled table<string, any> The values that need not be encoded again while they are the same.

---@class kipup.core.Catalogue
---@field publisher kipup.core.Publisher
---@field entries table<integer, kipup.core.Entry>
---@field characters kipup.core.Entry[] In the order in which they appeared.
---@field ids table<any, integer> By body, character and actor.
---@field left_level integer[]
---@field name_of kipup.core.Namer
---@field find kipup.core.Finder
local Catalogue = {}
Catalogue.__index = Catalogue

---@param world kipup.World
---@return kipup.core.Catalogue
function catalogues.new(world)
  local self = { publisher = core.new_publisher(world), entries = {}, characters = {}, ids = {}, left_level = {} }
  self.name_of = function(object) return self.ids[object] end
  self.find = function(id, kind) return catalogues.pick(self.entries[id], kind) end
  return setmetatable(self, Catalogue)
end

---@param entry? { actor?: kipup.Actor, character?: kipup.Character, body?: kipup.Body }
---@param kind string
---@return any
function catalogues.pick(entry, kind) return entry and entry[FIELD_OF_KIND[kind]] end

---@param shape kipup.Shape
---@return table
local function describe_shape(shape)
  local definition = shape:definition()
  for _, child in ipairs(shape.kind == "compound" and definition or {}) do
    child.shape = describe_shape(child.shape)
  end
  return { shape.kind, definition }
end

---@param body kipup.Body
---@return table
local function describe_body(body)
  local options = { layer = body.layer, name = body.name, friction = body.friction, restitution = body.restitution }
  options.motion = body.motion == "static" and "static" or "kinematic"
  return { shape = describe_shape(body.shape), options = options }
end

---@param character kipup.Character
---@param actor? kipup.Actor
---@return table
local function describe_character(character, actor)
  local profile = character.profile
  local size = { radius = profile.radius, height = profile.height, step = profile.step, slope = profile.slope }
  size.margin = profile.margin
  return {
    options = { profile = size, mass = character.mass, strength = character.strength, flying = character.flying },
    behaviour = actor and actor.behaviour,
    tags = actor and actor.tags,
  }
end

---Nothing if it has gone since the last snapshot, whose news will say so.
---@param entry kipup.core.Entry
---@return string?
function Catalogue:introduction(entry)
  local state = (entry.body or entry.character).alive and self.publisher:describe(entry.id)
  if not state then return nil end
  if entry.body then return message("body", entry.id, state, describe_body(entry.body)) end
  return message("character", entry.id, state, describe_character(entry.character, entry.actor))
end

---@param entry kipup.core.Entry
---@param id? integer
function Catalogue:file(entry, id)
  self.entries[entry.id], self.ids[entry.body or entry.character] = id and entry, id
  if entry.actor then self.ids[entry.actor] = id end
  if entry.body then return end
  for index, listed in ipairs(id and NO_FIELDS or self.characters) do
    if listed == entry then table.remove(self.characters, index) end
  end
  if id then table.insert(self.characters, entry) end
end

---@param news kipup.core.News
---@return string?
function Catalogue:take_news(news)
  if news.kind == "appeared" then
    local entry = { id = news.id, body = news.body, character = news.character, memory = {}, settled = {} }
    entry.actor = news.character and news.character.actor
    self:file(entry, news.id)
    return self:introduction(entry)
  end
  if news.kind == "vanished" then
    self:file(self.entries[news.id], nil)
  else
    table.insert(self.left_level, news.id)
  end
  return message(news.kind, news.id)
end

---The message for a field of memory, unless it has been sent.
---@param entry kipup.core.Entry
---@param field string
---@param value any
---@return string?
function Catalogue:memory_change(entry, field, value)
  local last = entry.memory[field]
  local bytes, fault = codec.encode({ "memory", entry.id, field, value }, self.name_of)
  -- A table may change in place, and what a reference names may be published later.
  local is_simple = type(value) ~= "table" and type(value) ~= "userdata"
  entry.settled[field] = not is_simple and UNSETTLED or value
  if last and last.outcome == (bytes or fault) then return nil end
  local change = bytes and "M" .. bytes
  entry.memory[field] = { outcome = bytes or fault, message = change or last and last.message }
  if change then return change end
  error(("%s: memory.%s%s"):format(entry.actor, field, (fault --[[@as string]]):gsub("^%[4%]", "")), 0)
end

---Calls `tell` with what has changed in the actors.
---@param fields? string[]
---@param tell fun(bytes: string?)
function Catalogue:tell_actors(fields, tell)
  local characters = self.characters
  fields = fields or NO_FIELDS
  for index = 1, #characters do
    local entry = characters[index]
    local actor = entry.actor
    if actor then
      local state = actor[RECORD].state.name
      if state ~= entry.state then tell(message("state", entry.id, state)) end
      entry.state = state
      for place = 1, #fields do
        local field = fields[place]
        local value = actor.memory[field]
        local is_settled = value == entry.settled[field] and (value ~= nil or entry.memory[field])
        if not is_settled then tell(self:memory_change(entry, field, value)) end
      end
    end
  end
end

---Takes a snapshot, and calls `tell` with its news.
---@param tell fun(bytes: string?)
function Catalogue:capture(tell)
  for _, news in ipairs(self.publisher:capture() or NO_FIELDS) do tell(self:take_news(news)) end
end

---Calls `tell` with all that exists, for a client that has just joined. It is given the actors as
---the others were last told of them, since the next changes are reckoned from that.
---@param tell fun(bytes: string?)
function Catalogue:introduce_all(tell)
  for _, index in ipairs(self.left_level) do tell(message("left_level", index)) end
  for _, id in ipairs(values.sorted_keys(self.entries)) do tell(self:introduction(self.entries[id])) end
  for _, entry in ipairs(self.characters) do
    if entry.state then tell(message("state", entry.id, entry.state)) end
    for _, field in ipairs(values.sorted_keys(entry.memory)) do tell(entry.memory[field].message) end
  end
end

return catalogues
