// Shapes. A shape never changes and belongs to no world, so any number of bodies, worlds and
// threads may share it. It is closed: touching is overlapping.
//
// Each kp_shape_create_* copies what it is given and hands the caller one reference.
#ifndef KIPUP_GEOMETRY_SHAPE_H
#define KIPUP_GEOMETRY_SHAPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kipup/base/math.h"
#include "kipup/base/status.h"

#define KP_MIN_SIZE 0.0001F // Of a radius, a side or a cell.
#define KP_MAX_HULL_POINTS 100000
#define KP_MAX_HULL_VERTICES 128
#define KP_MAX_MESH_TRIANGLES 8000000
#define KP_MAX_MESH_VERTICES 24000000
#define KP_MAX_HEIGHT_FIELD_SIDE 4097
#define KP_MAX_CHILDREN 4096

typedef struct kp_shape kp_shape;

// The first four are convex. Meshes and height fields are surfaces: they block from both sides,
// and have no inside and no mass.
typedef enum kp_shape_kind {
  KP_SPHERE,
  KP_CAPSULE,
  KP_BOX,
  KP_HULL,
  KP_MESH,
  KP_HEIGHT_FIELD,
  KP_COMPOUND,
} kp_shape_kind;

// Names the triangles from `first_triangle` up to the next part's. Either name may be NULL.
typedef struct kp_mesh_part {
  int first_triangle;
  const char *object;
  const char *material;
} kp_mesh_part;

typedef struct kp_mesh_definition {
  const kp_vec3 *vertices;
  int vertex_count;
  const uint32_t *indices; // Three a triangle, from 0. Anticlockwise seen from the front.
  int triangle_count;
  const kp_mesh_part *parts; // Optional, in rising order.
  int part_count;
} kp_mesh_definition;

// Sample (column, row) is at x = column * cell, z = row * cell, so the origin is at a corner.
typedef struct kp_height_field_definition {
  const float *heights; // Row after row.
  int columns, rows;
  float cell;
  const bool *holes; // Optional: (columns - 1) x (rows - 1) cells, row after row.
} kp_height_field_definition;

typedef struct kp_child {
  const kp_shape *shape; // Anything but a compound.
  kp_transform transform;
} kp_child;

// What a shape was made from. The pointers last as long as the shape.
typedef struct kp_shape_description {
  kp_shape_kind kind;
  kp_bounds bounds;
  float volume;
  float radius;          // Sphere and capsule.
  float height;          // Capsule.
  kp_vec3 size;          // Box.
  const kp_vec3 *points; // Hull: its vertices.
  int point_count;
  kp_mesh_definition mesh;
  kp_height_field_definition height_field;
  const kp_child *children;
  int child_count;
} kp_shape_description;

KP_API kp_status kp_shape_create_sphere(float radius, kp_shape **shape, kp_error *error);

// Along Y. The height includes both caps; one under 2 x radius gives a sphere of that radius.
KP_API kp_status kp_shape_create_capsule(float radius, float height, kp_shape **shape,
                                         kp_error *error);

// `size` is the full extent.
KP_API kp_status kp_shape_create_box(kp_vec3 size, kp_shape **shape, kp_error *error);

// The convex hull of points that do not lie in one plane. A hull of more than
// KP_MAX_HULL_VERTICES vertices keeps the ones that stand out most.
KP_API kp_status kp_shape_create_hull(const kp_vec3 *points, int count, kp_shape **shape,
                                      kp_error *error);

// Triangles with no area keep their numbers and are never hit. At least one must have an area.
KP_API kp_status kp_shape_create_mesh(const kp_mesh_definition *definition, kp_shape **shape,
                                      kp_error *error);

KP_API kp_status kp_shape_create_height_field(const kp_height_field_definition *definition,
                                              kp_shape **shape, kp_error *error);

// Several shapes as one. It takes its own reference to each.
KP_API kp_status kp_shape_create_compound(const kp_child *children, int count, kp_shape **shape,
                                          kp_error *error);

// Both are safe from any thread. The last release frees the shape; releasing NULL does nothing.
KP_API const kp_shape *kp_shape_retain(const kp_shape *shape);
KP_API void kp_shape_release(const kp_shape *shape);

KP_API kp_shape_description kp_shape_describe(const kp_shape *shape);

// Takes three corners, anticlockwise seen from outside.
typedef void kp_triangle_visitor(void *context, const kp_vec3 corners[3]);

// Gives the surface of a placed shape as triangles. Those of a round shape enclose it, and stand
// off it by at most 4% of the radius.
KP_API void kp_shape_triangles(const kp_shape *shape, kp_transform transform,
                               kp_triangle_visitor *visit, void *context);

// The centres of the cap spheres of a capsule whose height includes both caps, the lower first.
// `axis` may have any length. A height under 2 x radius gives the centre twice.
KP_API void kp_capsule_points(kp_vec3 center, kp_vec3 axis, float radius, float height,
                              kp_vec3 points[2]);

#endif
