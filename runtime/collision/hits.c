// Until they are sorted the hits are a heap with the farthest on top, so any number stays cheap.
#include "collision/hits.h"

static bool is_farther(const kp_hit *first, const kp_hit *second) {
  float ahead = first->distance - first->depth;
  float behind = second->distance - second->depth;
  if (ahead != behind) return ahead > behind;
  return kp_id_index(first->body.id) > kp_id_index(second->body.id);
}

static void raise_last(kp_hit *heap, int count) {
  for (int place = count - 1; place > 0; place = (place - 1) / 2) {
    kp_hit *parent = &heap[(place - 1) / 2];
    if (!is_farther(&heap[place], parent)) return;
    kp_hit raised = heap[place];
    heap[place] = *parent;
    *parent = raised;
  }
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

static void describe(kp_hit *hit, const kp_world *world, int slot, kp_vec3 origin,
                     const kp_shape_impact *found) {
  const kp_body_record *body = kp_body_at(world, slot);
  const kp_mesh_part *part =
      found->triangle >= 0 ? kp_shape_part(body->shape, found->child, found->triangle) : NULL;
  hit->body = kp_body_handle(world, slot);
  hit->character.id = body->character >= 0 ? body->owner.id : 0;
  hit->point = kp_add(origin, found->impact.point);
  hit->normal = found->impact.normal;
  hit->distance = found->impact.distance;
  hit->depth = found->impact.depth;
  hit->started_inside = found->impact.depth > 0;
  hit->bone = body->bone;
  hit->child = found->child;
  hit->triangle = found->triangle;
  hit->object = part ? part->object : NULL;
  hit->material = part ? part->material : NULL;
}

void kp_hits_add(kp_hits *hits, const kp_world *world, int slot, kp_vec3 origin,
                 const kp_shape_impact *found) {
  hits->total++;
  if (hits->count < hits->capacity) {
    describe(&hits->items[hits->count++], world, slot, origin, found);
    raise_last(hits->items, hits->count);
  } else if (hits->capacity > 0) {
    kp_hit hit;
    describe(&hit, world, slot, origin, found);
    if (is_farther(hits->items, &hit)) replace_top(hits->items, hits->count, &hit);
  }
}

void kp_hits_sort(kp_hits *hits) {
  for (int last = hits->count - 1; last > 0; last--) {
    kp_hit moved = hits->items[last];
    hits->items[last] = hits->items[0];
    replace_top(hits->items, last, &moved);
  }
}
