#include "nav/mesh/weld.h"

#include "base/array.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/vector.h"

kp_status kp_check_triangles(const kp_mesh_definition *mesh, int most, kp_error *error) {
  if (mesh->triangle_count < 0 || mesh->triangle_count > most) {
    return kp_misuse(error, "%d triangles is outside the limit of %d", mesh->triangle_count, most);
  }
  for (int i = 0; i < mesh->triangle_count * 3; i++) {
    if ((int64_t)mesh->indices[i] >= mesh->vertex_count) {
      return kp_misuse(error, "a triangle has the index %u, but there are only %d vertices",
                       mesh->indices[i], mesh->vertex_count);
    }
    kp_vec3 vertex = mesh->vertices[mesh->indices[i]];
    if (!kp_is_in_range(vertex)) return kp_check_vector("a vertex", vertex, error);
  }
  return KP_OK;
}

int *kp_weld(const kp_vec3 *points, int count) {
  size_t size = 16;
  while (size < (size_t)count * 2) size *= 2;
  int *table = NULL, *firsts = NULL;
  kp_array_reset(table, size, 0xFF);
  kp_array_resize(firsts, count);
  for (int i = 0; i < count; i++) {
    kp_vec3 point = kp_add(points[i], KP_ZERO); // Turns -0 into 0.
    size_t slot = KP_HASH_VALUE(0, point) & (size - 1);
    for (; table[slot] >= 0; slot = (slot + 1) & (size - 1)) {
      kp_vec3 other = points[table[slot]];
      if (other.x == point.x && other.y == point.y && other.z == point.z) break;
    }
    if (table[slot] < 0) table[slot] = i;
    firsts[i] = table[slot];
  }
  arrfree(table);
  return firsts;
}
