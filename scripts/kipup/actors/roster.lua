-- The lists of a world's actors, whole and by tag, each in the order of spawning. Those without a
-- character are also filed by the square of ground that they are on.
local roster = {}

local NONE = setmetatable({}, { __newindex = function() error("this list is read-only", 2) end })

roster.SQUARE = 8 -- Metres.

local function place_of(list, actor)
  local low, high = 1, #list + 1
  while low < high do
    local middle = (low + high) // 2
    if list[middle].id < actor.id then
      low = middle + 1
    else
      high = middle
    end
  end
  return low
end

local function contains(list, wanted)
  for _, item in ipairs(list) do
    if item == wanted then return true end
  end
  return false
end

local function insert(list, actor) table.insert(list, place_of(list, actor), actor) end
local function remove(list, actor) table.remove(list, place_of(list, actor)) end

---@param record kipup.Record
---@param tag string
function roster.add_tag(record, tag)
  if record.tags[tag] then return end
  local tagged = record.game.tagged
  record.tags[tag], tagged[tag] = true, tagged[tag] or {}
  insert(tagged[tag], record.actor)
end

local function unlist(record, tag)
  local tagged = record.game.tagged
  remove(tagged[tag], record.actor)
  if not tagged[tag][1] then tagged[tag] = nil end
end

---@param record kipup.Record
---@param tag string
function roster.remove_tag(record, tag)
  if not record.tags[tag] then return end
  record.tags[tag] = nil
  unlist(record, tag)
end

---Follows a change in the tags of the actor's behaviour, and leaves its other tags alone.
---@param record kipup.Record
---@param old string[]
---@param new string[]
function roster.replace_tags(record, old, new)
  for _, tag in ipairs(old) do
    if not contains(new, tag) then roster.remove_tag(record, tag) end
  end
  for _, tag in ipairs(new) do
    if not contains(old, tag) then roster.add_tag(record, tag) end
  end
end

local function key_of(column, row) return column * 0x1p24 + row end

---Call when an actor has joined or left the world, or one without a character has moved.
---@param record kipup.Record
function roster.file(record)
  local squares, position, size = record.game.squares, record.alive and record.position, roster.SQUARE
  local old, new = record.square, position and key_of(position.x // size, position.z // size) or nil
  if old == new then return end
  if old then
    squares[old][record] = nil
    if not next(squares[old]) then squares[old] = nil end
  end
  if new then
    squares[new] = squares[new] or {}
    squares[new][record] = true
  end
  record.square = new
end

---The records that are filed in a square, as a set.
---@param game kipup.Game
---@param column number
---@param row number
---@return table<kipup.Record, true>
function roster.square(game, column, row) return game.squares[key_of(column, row)] or NONE end

---@param record kipup.Record
function roster.add(record)
  insert(record.game.actors, record.actor)
  roster.file(record)
end

---@param record kipup.Record
function roster.remove(record)
  remove(record.game.actors, record.actor)
  roster.file(record)
  for tag in pairs(record.tags) do
    unlist(record, tag)
  end
end

---The live list itself: a spawn or a despawn changes it.
---@param game kipup.Game
---@param tag? string
---@return kipup.Actor[]
function roster.list(game, tag)
  if tag == nil then return game.actors end
  return game.tagged[tag] or NONE
end

return roster
