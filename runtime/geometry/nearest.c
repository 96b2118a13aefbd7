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

bool kp_convex_probe(const kp_probe *probe, float limit, const kp_convex *other,
                     kp_impact *impact) {
  if (probe->kind == KP_PROBE_RAY) return kp_convex_raycast(probe->path, limit, other, impact);
  if (probe->kind == KP_PROBE_SWEEP) {
    return !kp_convex_passes_by(probe->convex, probe->path.direction, limit, other) &&
           kp_convex_cast(probe->convex, probe->path, limit, other, impact);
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
                          const kp_transform *transform) {
  kp_bounds4 boxes = kp_packet_bounds(packet);
  kp_float4 distances;
  unsigned lanes = state->probe->kind == KP_PROBE_POINT
                       ? kp_boxes_around(walk, &boxes, state->limit, &distances)
                       : kp_boxes_along(walk, &boxes, state->limit, &distances);
  for (lanes &= kp_packet_lanes(packet); lanes;) {
    kp_piece piece;
    kp_packet_piece(packet, kp_take_lane(&lanes), transform, &piece);
    kp_shape_impact candidate = {.child = -1, .triangle = piece.triangle};
    if (kp_convex_probe(state->probe, state->limit, &piece.convex, &candidate.impact))
      offer(state, candidate);
  }
}

static void search_surface(search *state, const kp_shape *shape, const kp_transform *transform) {
  kp_ordered_walk walk;
  start_walk(&walk, state->probe, kp_surface_bvh(shape), *transform);
  for (int leaf = next_leaf(&walk, state); leaf >= 0; leaf = next_leaf(&walk, state)) {
    kp_packet room[2];
    for (kp_packets run = kp_surface_packets(shape, leaf, room); run.first < run.end; run.first++) {
      search_packet(state, &walk, run.first, transform);
    }
  }
}

// As kp_shape_probe, for any shape but a compound.
static bool probe_child(const kp_probe *probe, float limit, const kp_shape *shape,
                        const kp_transform *transform, kp_shape_impact *found) {
  if (kp_shape_is_convex(shape)) {
    kp_convex convex;
    kp_shape_place(shape, *transform, &convex);
    found->child = found->triangle = -1;
    return kp_convex_probe(probe, limit, &convex, &found->impact);
  }
  if (probe->kind == KP_PROBE_RAY)
    return kp_surface_raycast(&probe->path, limit, shape, transform, found);
  search state = {probe, limit, found, false};
  search_surface(&state, shape, transform);
  return state.found;
}

static void search_compound(search *state, const kp_compound *compound,
                            const kp_transform *transform) {
  kp_ordered_walk walk;
  start_walk(&walk, state->probe, &compound->bvh, *transform);
  for (int index = next_leaf(&walk, state); index >= 0; index = next_leaf(&walk, state)) {
    const kp_child *child = &compound->children[index];
    kp_transform placed = kp_transform_compose(*transform, child->transform);
    kp_shape_impact candidate;
    if (!probe_child(state->probe, state->limit, child->shape, &placed, &candidate)) continue;
    candidate.child = index;
    offer(state, candidate);
  }
}

bool kp_shape_probe(const kp_probe *probe, float limit, const kp_shape *shape,
                    const kp_transform *transform, kp_shape_impact *found) {
  if (shape->kind != KP_COMPOUND) return probe_child(probe, limit, shape, transform, found);
  search state = {probe, limit, found, false};
  search_compound(&state, shape->compound, transform);
  return state.found;
}

bool kp_shape_cast(const kp_convex *convex, kp_course path, float limit, const kp_shape *shape,
                   kp_transform transform, kp_shape_impact *found) {
  kp_probe probe = {KP_PROBE_SWEEP, path, kp_convex_bounds(convex), convex};
  return kp_shape_probe(&probe, limit, shape, &transform, found);
}
