-- What a server has told its clients exists, and the messages that tell them. Each is "M" and a
-- list: a name, then its values.
local codec = require "kipup.network.codec"
local core = require "kipup.core"
local values = require "kipup.values"

local catalogues = {}

local NO_FIELDS = {}
local FIELD_OF_KIND = { A = "actor", C = "character", B = "body" }

---@class kipup.core.Entry
---@field id integer
---@field body? kipup.Body
---@field character? kipup.Character
---@field actor? kipup.Actor
---@field state? string As last sent.
---@field memory table<string, { value: any, outcome?: string, message?: string }> As last sent.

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

---@param ... any
---@return string
function catalogues.message(...) return "M" .. assert(codec.encode { ... }) end

local message = catalogues.message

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
    local entry = { id = news.id, body = news.body, character = news.character, memory = {} }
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
---@return string?
function Catalogue:memory_change(entry, field)
  local value = entry.actor.memory[field]
  -- A table may change in place, and what a reference names may be published later.
  local is_simple = type(value) ~= "table" and type(value) ~= "userdata"
  local last = entry.memory[field]
  if last and is_simple and rawequal(value, last.value) then return nil end
  local bytes, fault = codec.encode({ "memory", entry.id, field, value }, self.name_of)
  if last and last.outcome == (bytes or fault) then return nil end
  local change = bytes and "M" .. bytes
  entry.memory[field] = { value = value, outcome = bytes or fault, message = change or last and last.message }
  if change then return change end
  error(("%s: memory.%s%s"):format(entry.actor, field, (fault --[[@as string]]):gsub("^%[4%]", "")), 0)
end

---Calls `tell` with what has changed in the actors.
---@param fields? string[]
---@param tell fun(bytes: string?)
function Catalogue:tell_actors(fields, tell)
  for _, entry in ipairs(self.characters) do
    local actor = entry.actor
    if actor then
      local state = actor.state
      if state ~= entry.state then tell(message("state", entry.id, state)) end
      entry.state = state
      for _, field in ipairs(fields or NO_FIELDS) do
        local change = self:memory_change(entry, field)
        if change then tell(change) end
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
