#include "base/hash.h"
#include "collision/bodies.h"
#include "kipup/replication/publisher.h"

static void hash_triangle(void *context, const kp_vec3 corners[3]) {
  uint64_t *hash = context;
  *hash = kp_hash(*hash, corners, 3 * sizeof *corners);
}

// Every kind of shape has triangles, so they stand for it.
uint64_t kp_world_level_hash(const kp_world *world) {
  uint64_t hash = 0;
  for (int slot = 0; slot < kp_slots_span(&world->collision->slots); slot++) {
    const kp_body_record *body = kp_body_at(world, slot);
    if (!body->shape || body->trigger || body->motion != KP_STATIC) continue;
    hash = KP_HASH_VALUE(hash, body->enabled);
    kp_shape_triangles(body->shape, body->transform, hash_triangle, &hash);
  }
  return hash;
}
