// Meshes and height fields. Both are a hierarchy whose leaves give packets of triangles: a mesh
// stores its packets, and a height field makes them from its samples when asked.
#ifndef KP_GEOMETRY_SURFACE_H
#define KP_GEOMETRY_SURFACE_H

#include "geometry/bvh.h"
#include "geometry/shape.h"

// Four triangles. A label is the triangle's number times 64 plus its edge bits, or -1 for none.
typedef struct kp_packet {
  kp_float4 corners[3][3]; // By corner, and then by axis.
  kp_int4 labels;
} kp_packet;

typedef struct kp_mesh {
  kp_bvh bvh;
  kp_packet *packets; // By leaf.
  kp_mesh_definition source;
} kp_mesh;

// A leaf is a tile of 2 x 2 cells, given as 65536 x row + column of its first.
typedef struct kp_height_field {
  kp_bvh bvh;
  uint8_t *edge_bits; // By triangle. Cell n has triangles 2n and 2n + 1.
  kp_height_field_definition source;
} kp_height_field;

void kp_mesh_free(kp_mesh *mesh);
void kp_height_field_free(kp_height_field *field);

// The part that holds a triangle, or NULL.
const kp_mesh_part *kp_mesh_part_of(const kp_mesh *mesh, int triangle);

void kp_height_field_packets(const kp_height_field *field, int tile, kp_packet packets[2]);

// Edge bits are kp_real_edges in one byte: `front`, plus 8 times `back`.
enum { KP_ALL_EDGES_REAL = 63 };

// The edge bits that a neighbour clears, given its corner that is not on the shared edge.
unsigned kp_edge_bits_hidden_by(const kp_vec3 corners[3], int edge, kp_vec3 far_corner);

static inline const kp_bvh *kp_surface_bvh(const kp_shape *shape) {
  return shape->kind == KP_MESH ? &shape->mesh->bvh : &shape->height_field->bvh;
}

typedef struct kp_packets {
  const kp_packet *first, *end;
} kp_packets;

static inline kp_packets kp_surface_packets(const kp_shape *shape, int leaf, kp_packet room[2]) {
  if (shape->kind == KP_MESH) {
    return (kp_packets){shape->mesh->packets + leaf, shape->mesh->packets + leaf + 1};
  }
  kp_height_field_packets(shape->height_field, leaf, room);
  return (kp_packets){room, room + 2};
}

static inline unsigned kp_packet_lanes(const kp_packet *packet) {
  return kp_int4_signs(~packet->labels);
}

static inline kp_vec3 kp_packet_corner(const kp_packet *packet, int lane, int corner) {
  const kp_float4 *axes = packet->corners[corner];
  return (kp_vec3){axes[0][lane], axes[1][lane], axes[2][lane]};
}

static inline kp_bounds4 kp_packet_bounds(const kp_packet *packet) {
  const kp_float4(*corners)[3] = packet->corners;
  kp_bounds4 bounds;
  for (int axis = 0; axis < 3; axis++) {
    bounds.sides[axis] =
        kp_float4_min(kp_float4_min(corners[0][axis], corners[1][axis]), corners[2][axis]);
    bounds.sides[axis + 3] =
        kp_float4_max(kp_float4_max(corners[0][axis], corners[1][axis]), corners[2][axis]);
  }
  return bounds;
}

// The triangle in a lane, placed by a transform. A piece is written where it will be read: copying
// one straight after its fields were stored stalls the processor for longer than making it takes.
void kp_packet_piece(const kp_packet *packet, int lane, const kp_transform *transform,
                     kp_piece *piece);

// As kp_shape_visit, and as kp_shape_probe with a ray.
bool kp_surface_visit(const kp_shape *shape, kp_transform transform, kp_bounds bounds, int child,
                      kp_piece_visitor *visit, void *context);
bool kp_surface_raycast(const kp_course *path, float limit, const kp_shape *shape,
                        const kp_transform *transform, kp_shape_impact *found);

#endif
