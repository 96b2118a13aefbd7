// Until they are sorted the hits are a heap with the farthest on top, so any number stays cheap.
#include "collision/hits.h"

static bool is_farther(const kp_hit *first, const kp_hit *second) {
  float ahead = first->distance - first->depth;
  float behind = second->distance - second->depth;
  if (ahead != behind) return ahead > behind;
  return kp_id_index(first->body.id) > kp_id_index(second->body.id);
}

static void push(kp_hits *hits, const kp_hit *hit) {
  int place = hits->count++;
  for (; place > 0 && is_farther(hit, &hits->items[(place - 1) / 2]); place = (place - 1) / 2) {
    hits->items[place] = hits->items[(place - 1) / 2];
  }
  hits->items[place] = *hit;
}

static void replace_top(kp_hit *heap, int count, const kp_hit *hit) {
  int place = 0;
  for (int child = 1; child < count; place = child, child = 2 * child + 1) {
    if (child + 1 < count && is_farther(&heap[child + 1], &heap[child])) child++;
    if (!is_farther(&heap[child], hit)) break;
    heap[place] = heap[child];
  }
  heap[place] = *hit;
}

void kp_hits_add(kp_hits *hits, const kp_world *world, int slot, kp_vec3 origin,
                 const kp_shape_impact *found) {
  hits->total++;
  if (hits->capacity == 0) return;
  const kp_body_record *body = kp_body_at(world, slot);
  const kp_mesh_part *part =
      found->triangle >= 0 ? kp_shape_part(body->shape, found->child, found->triangle) : NULL;
  kp_hit hit = {
      .body = kp_body_handle(world, slot),
      .character = {body->character >= 0 ? body->owner.id : 0},
      .point = kp_add(origin, found->impact.point),
      .normal = found->impact.normal,
      .distance = found->impact.distance,
      .depth = found->impact.depth,
      .started_inside = found->impact.depth > 0,
      .bone = body->bone,
      .child = found->child,
      .triangle = found->triangle,
      .object = part ? part->object : NULL,
      .material = part ? part->material : NULL,
  };
  if (hits->count < hits->capacity) {
    push(hits, &hit);
  } else if (is_farther(hits->items, &hit)) {
    replace_top(hits->items, hits->count, &hit);
  }
}

void kp_hits_sort(kp_hits *hits) {
  for (int last = hits->count - 1; last > 0; last--) {
    kp_hit moved = hits->items[last];
    hits->items[last] = hits->items[0];
    replace_top(hits->items, last, &moved);
  }
}
