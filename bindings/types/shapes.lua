---@meta

---@class kipup
local kipup = {}

---An immutable shape. It belongs to no world, and any number of bodies may share it.
---@class kipup.Shape
---@field kind "sphere"|"capsule"|"box"|"hull"|"mesh"|"height_field"|"compound"
---@field radius number Of a sphere or a capsule; otherwise nil.
---@field height number Of a capsule, both caps included; otherwise nil.
---@field size kipup.vec3 The full extent along the shape's own axes.
---@field volume number In cubic metres; 0 for a mesh or a height field.
local Shape = {}

---The corners of the box that holds the shape, in its own frame.
---@return kipup.vec3 lower, kipup.vec3 upper
function Shape:bounds() end

---The table from which `kipup[shape.kind]` makes the same shape, with long lists as packed strings.
---@return table
function Shape:definition() end

---Makes a sphere.
---@param options { radius: number }
---@return kipup.Shape
function kipup.sphere(options) end

---Makes a capsule along Y. The height includes both caps; one under 2 x radius gives a sphere.
---@param options { radius: number, height: number }
---@return kipup.Shape
function kipup.capsule(options) end

---Makes a box. Its size is the full extent.
---@param options { size: kipup.Vector }
---@return kipup.Shape
function kipup.box(options) end

---Makes the convex hull of some points, which may also be a string of packed floats.
---@param options { points: kipup.Vector[]|string }
---@return kipup.Shape
function kipup.hull(options) end

---Names the triangles of a mesh from `first` up to the next part.
---@class kipup.MeshPart
---@field first integer The number of a triangle, from 1.
---@field object? string
---@field material? string

---@class kipup.MeshOptions
---@field vertices kipup.Vector[]|string As a string: three packed floats each.
---@field triangles integer[][]|string Three vertex numbers each, from 1. As a string: packed 32-bit numbers, from 0.
---@field parts? kipup.MeshPart[] In rising order. Hits carry their names.

---Makes a surface of triangles, which blocks from both sides.
---@param options kipup.MeshOptions
---@return kipup.Shape
function kipup.mesh(options) end

---@class kipup.HeightFieldOptions
---@field heights number[]|string Row after row, with x rising along a row. As a string: packed floats.
---@field columns integer The number of heights in a row.
---@field cell? number The distance between samples; 1 by default.
---@field holes? integer[][] The cells to leave out, each as `{ column, row }` from 0.

---Makes a terrain whose first sample is at x = z = 0.
---@param options kipup.HeightFieldOptions
---@return kipup.Shape
function kipup.height_field(options) end

---@class kipup.Child
---@field shape kipup.Shape Anything but a compound.
---@field position? kipup.Vector
---@field rotation? kipup.Rotation

---Makes one shape out of several.
---@param children kipup.Child[]
---@return kipup.Shape
function kipup.compound(children) end

---The centres of the caps of a capsule, for `overlap_capsule`. By default it stands at the origin.
---@param options { radius: number, height: number, center?: kipup.Vector, axis?: kipup.Vector }
---@return kipup.vec3 point0, kipup.vec3 point1
function kipup.capsule_points(options) end
