---@meta

---@class kipup.Character
local Character = {}

---@class kipup.SteerOptions
---@field turn_rate? number Radians a second at which it comes to face the way it goes; 10 by default.
---@field beyond? number The rest of its way, past the target. In a jam, the shorter way goes first.
---@field hold? integer For how many more ticks it goes on so by itself, unless it is steered again.
---@field avoid? boolean Whether it steps round other characters; true by default.
---@field ignore? kipup.Character One that it need not avoid.
---@field space? kipup.Space It steps aside only to where this has room for it.

---Moves towards a point in the coming tick, without overshooting it, and round other characters.
---@param target kipup.Vector Only a flying character minds its height.
---@param speed number
---@param options? kipup.SteerOptions
---@return number distance To the target, before the move.
---@return boolean swerved Whether somebody made it change its course or its speed.
---@return boolean gave_way Whether it is waiting or backing off for somebody who has the right of way.
function Character:steer(target, speed, options) end
