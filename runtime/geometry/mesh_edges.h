// Which edges of a mesh are real ones.
#ifndef KP_GEOMETRY_MESH_EDGES_H
#define KP_GEOMETRY_MESH_EDGES_H

#include "kipup/geometry/shape.h"

// The edge bits of every triangle, for the caller to free; NULL if there is no memory. Triangles
// are neighbours if they have two corners at the same places, whatever their indices.
uint8_t *kp_mesh_edge_bits(const kp_mesh_definition *mesh);

static inline void kp_mesh_corners(const kp_mesh_definition *mesh, int triangle,
                                   kp_vec3 corners[3]) {
  for (int i = 0; i < 3; i++) corners[i] = mesh->vertices[mesh->indices[3 * triangle + i]];
}

#endif
