// The nearest piece of a shape: along a ray, along a sweep, or outward from a point.
#include "geometry/compound.h"
#include "geometry/ray.h"
#include "geometry/surface.h"

typedef struct search {
  const kp_probe *probe;
  float limit;
  kp_shape_impact *nearest;
  bool found;
} search;

// Ties go to the earlier piece, so that the order of the walk plays no part.
static bool is_nearer(const kp_shape_impact *first, const kp_shape_impact *second) {
  float ahead = first->impact.distance - first->impact.depth;
  float behind = second->impact.distance - second->impact.depth;
  if (ahead != behind) return ahead < behind;
  return first->child != second->child ? first->child < second->child
                                       : first->triangle < second->triangle;
}

static void offer(search *state, kp_shape_impact candidate) {
  if (state->found && !is_nearer(&candidate, state->nearest)) return;
  state->found = true;
  state->limit = kp_min(state->limit, candidate.impact.distance);
  *state->nearest = candidate;
}

kp_impact kp_convex_nearest_to_origin(const kp_convex *other) {
  kp_convex point = kp_convex_capsule(KP_ZERO, KP_ZERO, 0);
  kp_separation found = kp_convex_separation(&point, other);
  float depth = found.distance < -KP_TOUCHING_GAP ? -found.distance : 0;
  return (kp_impact){kp_max(found.distance, 0), depth, found.normal, found.point};
}

static bool probe_piece(const kp_probe *probe, float limit, const kp_convex *other,
                        kp_impact *impact) {
  if (probe->kind == KP_PROBE_RAY) return kp_convex_raycast(probe->path, limit, other, impact);
  if (probe->kind == KP_PROBE_SWEEP) {
    return kp_convex_cast(probe->convex, probe->path, limit, other, impact);
  }
  *impact = kp_convex_nearest_to_origin(other);
  return impact->distance <= limit + KP_TOUCHING_GAP;
}

static void start_walk(kp_ordered_walk *walk, const kp_probe *probe, const kp_bvh *bvh,
                       kp_transform transform) {
  kp_transform inverse = kp_transform_inverse(transform);
  kp_ordered_walk_aim(walk, kp_bounds_transformed(probe->bounds, inverse),
                      kp_rotate(inverse.rotation, probe->path.direction));
  kp_ordered_walk_start(walk, bvh);
}

static int next_leaf(kp_ordered_walk *walk, const search *state) {
  return state->probe->kind == KP_PROBE_POINT
             ? kp_ordered_walk_next(walk, KP_WALK_OUTWARD, state->limit)
             : kp_ordered_walk_next(walk, KP_WALK_ALONG, state->limit);
}

static void search_packet(search *state, const kp_ordered_walk *walk, const kp_packet *packet,
                          const kp_transform *transform, int child) {
  kp_bounds4 boxes = kp_packet_bounds(packet);
  kp_float4 distances;
  unsigned lanes = state->probe->kind == KP_PROBE_POINT
                       ? kp_boxes_around(walk, &boxes, state->limit, &distances)
                       : kp_boxes_along(walk, &boxes, state->limit, &distances);
  for (lanes &= kp_packet_lanes(packet); lanes;) {
    kp_piece piece;
    kp_packet_piece(packet, kp_take_lane(&lanes), transform, &piece);
    kp_shape_impact candidate = {.child = child, .triangle = piece.triangle};
    if (probe_piece(state->probe, state->limit, &piece.convex, &candidate.impact))
      offer(state, candidate);
  }
}

static void search_surface(search *state, const kp_shape *shape, kp_transform transform,
                           int child) {
  kp_ordered_walk walk;
  start_walk(&walk, state->probe, kp_surface_bvh(shape), transform);
  for (int leaf = next_leaf(&walk, state); leaf >= 0; leaf = next_leaf(&walk, state)) {
    kp_packet room[2];
    for (kp_packets run = kp_surface_packets(shape, leaf, room); run.first < run.end; run.first++) {
      search_packet(state, &walk, run.first, &transform, child);
    }
  }
}

static void search_child(search *state, const kp_shape *shape, kp_transform transform, int child) {
  kp_shape_impact candidate = {.child = child, .triangle = -1};
  if (kp_shape_is_convex(shape)) {
    kp_convex convex = kp_shape_convex(shape, transform);
    if (probe_piece(state->probe, state->limit, &convex, &candidate.impact))
      offer(state, candidate);
  } else if (state->probe->kind != KP_PROBE_RAY) {
    search_surface(state, shape, transform, child);
  } else if (kp_surface_raycast(state->probe->path, state->limit, shape, transform, &candidate)) {
    candidate.child = child;
    offer(state, candidate);
  }
}

static void search_compound(search *state, const kp_compound *compound, kp_transform transform) {
  kp_ordered_walk walk;
  start_walk(&walk, state->probe, &compound->bvh, transform);
  for (int index = next_leaf(&walk, state); index >= 0; index = next_leaf(&walk, state)) {
    const kp_child *child = &compound->children[index];
    search_child(state, child->shape, kp_transform_compose(transform, child->transform), index);
  }
}

bool kp_shape_probe(const kp_probe *probe, float limit, const kp_shape *shape,
                    kp_transform transform, kp_shape_impact *found) {
  search state = {probe, limit, found, false};
  if (shape->kind == KP_COMPOUND) {
    search_compound(&state, shape->compound, transform);
  } else {
    search_child(&state, shape, transform, -1);
  }
  return state.found;
}

bool kp_shape_cast(const kp_convex *convex, kp_course path, float limit, const kp_shape *shape,
                   kp_transform transform, kp_shape_impact *found) {
  kp_probe probe = {KP_PROBE_SWEEP, path, kp_convex_bounds(convex), convex};
  return kp_shape_probe(&probe, limit, shape, transform, found);
}
