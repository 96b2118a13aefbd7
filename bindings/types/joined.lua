---@meta

---@class kipup
local kipup = {}

---Spaces of any kinds and resolutions, and the portals between them. One search crosses them all.
---@class kipup.JoinedSpace: kipup.Space
---@field parts kipup.Space[]
local JoinedSpace = {}

---Joins up to 256 spaces, which have no portals yet.
---@param parts kipup.Space[]
---@return kipup.JoinedSpace
function kipup.join_spaces(parts) end

---A straight way from a place in one part to a place in another.
---@class kipup.Portal
---@field from kipup.Space
---@field to kipup.Space
---@field entry kipup.Vector In `from`.
---@field exit? kipup.Vector In `to`; the entry by default.
---@field width? number Of the opening. By default, and for 0, only the parts limit the body.
---@field height? number
---@field needs? kipup.Ability[]
---@field cost? number In metres, on top of its length.
---@field one_way? boolean
---@field stale? boolean A part has been edited near an end, so no search uses it.

---Adds a portal, and gives its id.
---@param portal kipup.Portal
---@return integer id
function JoinedSpace:add_portal(portal) end

---A description of a portal as it is now.
---@param id integer
---@return kipup.Portal
function JoinedSpace:portal(id) end

---The ids of all the portals, oldest first.
---@return integer[]
function JoinedSpace:portals() end

---Vouches for a portal in its parts as they are now, so that it is not stale.
---@param id integer
function JoinedSpace:renew_portal(id) end

---Takes a portal away.
---@param id integer
function JoinedSpace:remove_portal(id) end
