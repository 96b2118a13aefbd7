---@meta

---A point, or something that is at one.
---@alias kipup.Place kipup.Vector|kipup.Actor|kipup.Character|kipup.Body

---What `require "kipup.testing"` adds to busted's `assert`.
---@class luassert.internal
local assertions = {}

---Two places are within `tolerance` metres, two rotations within radians, or two numbers as ever.
---@param expected kipup.Place|kipup.quat|number
---@param actual kipup.Place|kipup.quat|number
---@param tolerance? number 0.0001 by default, except for numbers.
function assertions.near(expected, actual, tolerance) end

---Two places are at most `distance` apart.
---@param subject kipup.Place
---@param distance number
---@param target kipup.Place
function assertions.within(subject, distance, target) end

---An actor or a character faces a place. Height plays no part.
---@param subject kipup.Actor|kipup.Character
---@param target kipup.Place
---@param tolerance? number In radians; 1 degree by default.
function assertions.facing(subject, target, tolerance) end

---An actor is in a state now.
---@param actor kipup.Actor
---@param state string
function assertions.in_state(actor, state) end

---Runs the actor's world until it enters a state, which it must do in time.
---@param actor kipup.Actor
---@param state string
---@param seconds? number 10 by default.
function assertions.eventually_in(actor, state, seconds) end
