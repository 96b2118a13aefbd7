// The public queries: each checks its arguments, and runs one of two searches.
#include "base/draw.h"
#include "base/error.h"
#include "base/profiler.h"
#include "collision/hits.h"
#include "collision/search.h"
#include "geometry/axes.h"

// A query is short enough for calls to the shared checks to show, so these call only to fail.
static inline kp_status check_vector(const char *name, kp_vec3 value, kp_error *error) {
  return kp_is_in_range(value) ? KP_OK : kp_check_vector(name, value, error);
}

static inline kp_status check_length(const char *name, float value, kp_error *error) {
  return value >= 0 && value <= KP_MAX_MAGNITUDE ? KP_OK
                                                 : kp_check_not_negative(name, value, error);
}

static bool is_list(const void *items, int count) { return count == 0 || (count > 0 && items); }

static inline kp_status begin(const kp_search *search, kp_error *error) {
  const kp_filter *filter = search->filter;
  if (filter && !(is_list(filter->ignored_bodies, filter->ignored_body_count) &&
                  is_list(filter->ignored_characters, filter->ignored_character_count))) {
    return kp_misuse(error, "the filter has an ignore list that does not match its count");
  }
  if (!search->hits || !is_list(search->hits->items, search->hits->capacity)) {
    return kp_misuse(error, "the hit buffer needs items for its capacity");
  }
  search->hits->count = search->hits->total = 0;
  kp_stage_begin(search->world, KP_STAGE_QUERIES);
  return KP_OK;
}

static void end(const kp_search *search) {
  if (search->hits->count > 1) kp_hits_sort(search->hits);
  kp_stage_end(search->world, KP_STAGE_QUERIES);
}

static kp_status run_overlap(const kp_search *search, const kp_convex *volume,
                             kp_overlap_measure measure, kp_error *error) {
  KP_TRY(begin(search, error));
  kp_search_overlaps(search, volume, measure);
  end(search);
  if (kp_is_drawing(search->world, KP_DRAW_QUERIES)) kp_draw_overlap(search, volume);
  return KP_OK;
}

static kp_status run_probe(const kp_search *search, const kp_probe *probe, kp_error *error) {
  KP_TRY(begin(search, error));
  kp_search_with_probe(search, probe);
  end(search);
  if (search->nearest_only && search->hits->count == 0) {
    *search->hits->items = (kp_hit){.bone = -1, .child = -1, .triangle = -1};
  }
  if (kp_is_drawing(search->world, KP_DRAW_QUERIES)) kp_draw_probe(search, probe);
  return KP_OK;
}

// The shape, turned as the transform says but left at the origin.
static kp_status convex_of(const kp_shape *shape, const kp_transform *transform, kp_convex *convex,
                           kp_error *error) {
  if (!shape || !kp_shape_is_convex(shape)) {
    return kp_misuse(error, "the shape of a query must be a sphere, a capsule, a box or a hull");
  }
  KP_TRY(check_vector("position", transform->position, error));
  KP_TRY(kp_check_rotation("rotation", transform->rotation, error));
  kp_shape_place(shape, kp_transform_normalized((kp_transform){KP_ZERO, transform->rotation}),
                 convex);
  return KP_OK;
}

kp_status kp_world_overlap(kp_world *world, const kp_shape *shape, kp_transform transform,
                           const kp_filter *filter, kp_hits *hits, kp_error *error) {
  kp_convex volume;
  KP_TRY(convex_of(shape, &transform, &volume, error));
  kp_search search = {world, filter, hits, transform.position, false};
  return run_overlap(&search, &volume, KP_NEAREST_POINT, error);
}

kp_status kp_world_penetrations(kp_world *world, const kp_shape *shape, kp_transform transform,
                                const kp_filter *filter, kp_hits *hits, kp_error *error) {
  kp_convex volume;
  KP_TRY(convex_of(shape, &transform, &volume, error));
  kp_search search = {world, filter, hits, transform.position, false};
  return run_overlap(&search, &volume, KP_PENETRATION, error);
}

kp_status kp_world_overlap_sphere(kp_world *world, kp_vec3 center, float radius,
                                  const kp_filter *filter, kp_hits *hits, kp_error *error) {
  KP_TRY(check_vector("center", center, error));
  return kp_world_overlap_capsule(world, center, center, radius, filter, hits, error);
}

kp_status kp_world_overlap_capsule(kp_world *world, kp_vec3 point0, kp_vec3 point1, float radius,
                                   const kp_filter *filter, kp_hits *hits, kp_error *error) {
  KP_TRY(check_vector("point0", point0, error));
  KP_TRY(check_vector("point1", point1, error));
  KP_TRY(check_length("radius", radius, error));
  kp_search search = {world, filter, hits, kp_scale(kp_add(point0, point1), 0.5F), false};
  kp_convex volume = kp_convex_capsule(kp_subtract(point0, search.origin),
                                       kp_subtract(point1, search.origin), radius);
  return run_overlap(&search, &volume, KP_NEAREST_POINT, error);
}

kp_status kp_world_overlap_box(kp_world *world, kp_vec3 center, kp_vec3 size, kp_quat rotation,
                               const kp_filter *filter, kp_hits *hits, kp_error *error) {
  KP_TRY(check_vector("center", center, error));
  KP_TRY(check_vector("size", size, error));
  KP_TRY(check_length("each side of size", kp_smallest(size), error));
  KP_TRY(kp_check_rotation("rotation", rotation, error));
  kp_convex volume = kp_convex_box(kp_transform_normalized((kp_transform){KP_ZERO, rotation}),
                                   kp_scale(size, 0.5F));
  return run_overlap(&(kp_search){world, filter, hits, center, false}, &volume, KP_NEAREST_POINT,
                     error);
}

static kp_status cast_ray(const kp_search *search, const kp_ray *ray, kp_error *error) {
  KP_TRY(check_vector("origin", ray->origin, error));
  KP_TRY(check_vector("direction", ray->direction, error));
  KP_TRY(check_length("distance", ray->distance, error));
  kp_vec3 direction = kp_unit_or(ray->direction, KP_ZERO);
  if (kp_length_squared(direction) == 0) {
    KP_TRY(kp_check_direction("direction", ray->direction, error));
    direction = kp_vec3_normalized(ray->direction);
  }
  return run_probe(search, &(kp_probe){.kind = KP_PROBE_RAY, .path = {direction, ray->distance}},
                   error);
}

kp_status kp_world_raycast(kp_world *world, const kp_ray *ray, const kp_filter *filter, kp_hit *hit,
                           kp_error *error) {
  kp_hits one = {.items = hit, .capacity = 1};
  return cast_ray(&(kp_search){world, filter, &one, ray->origin, true}, ray, error);
}

kp_status kp_world_raycast_all(kp_world *world, const kp_ray *ray, const kp_filter *filter,
                               kp_hits *hits, kp_error *error) {
  return cast_ray(&(kp_search){world, filter, hits, ray->origin, false}, ray, error);
}

static kp_status cast_shape(const kp_search *search, const kp_sweep *sweep, kp_error *error) {
  KP_TRY(check_vector("from", sweep->from.position, error));
  KP_TRY(check_vector("to", sweep->to, error));
  kp_convex convex;
  KP_TRY(convex_of(sweep->shape, &sweep->from, &convex, error));
  kp_vec3 way = kp_subtract(sweep->to, sweep->from.position);
  kp_course path = {kp_unit_or(way, KP_ZERO), kp_length(way)};
  kp_probe probe = {KP_PROBE_SWEEP, path, kp_convex_bounds(&convex), &convex};
  return run_probe(search, &probe, error);
}

kp_status kp_world_sweep(kp_world *world, const kp_sweep *sweep, const kp_filter *filter,
                         kp_hit *hit, kp_error *error) {
  kp_hits one = {.items = hit, .capacity = 1};
  return cast_shape(&(kp_search){world, filter, &one, sweep->from.position, true}, sweep, error);
}

kp_status kp_world_sweep_all(kp_world *world, const kp_sweep *sweep, const kp_filter *filter,
                             kp_hits *hits, kp_error *error) {
  return cast_shape(&(kp_search){world, filter, hits, sweep->from.position, false}, sweep, error);
}

kp_status kp_world_closest_point(kp_world *world, kp_vec3 point, float within,
                                 const kp_filter *filter, kp_hit *hit, kp_error *error) {
  KP_TRY(check_vector("point", point, error));
  KP_TRY(check_length("within", within, error));
  kp_hits one = {.items = hit, .capacity = 1};
  kp_probe probe = {.kind = KP_PROBE_POINT, .path.length = within};
  return run_probe(&(kp_search){world, filter, &one, point, true}, &probe, error);
}
