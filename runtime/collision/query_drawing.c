// Each query in its true shape, for the debug view.
#include "base/draw.h"
#include "collision/search.h"
#include "geometry/axes.h"
#include "geometry/hull.h"

static kp_pen pen_for(const kp_search *search) {
  return (kp_pen){.layer = KP_DRAW_QUERIES, .color = search->hits->total > 0 ? KP_COLOR_HIT : 0};
}

static void draw_face(const kp_search *search, const kp_convex *convex, kp_vec3 direction) {
  kp_vec3 corners[KP_MAX_HULL_VERTICES];
  kp_vec3 normal;
  int count = kp_convex_face(convex, direction, corners, &normal);
  for (int i = 0; i < count; i++) {
    kp_draw_line(search->world, pen_for(search), corners[i], corners[(i + 1) % count]);
  }
}

static void draw_convex(const kp_search *search, const kp_convex *convex, kp_vec3 position) {
  kp_convex placed = kp_convex_moved(convex, position);
  if (placed.core == KP_CORE_SEGMENT) {
    kp_draw_capsule(search->world, pen_for(search), placed.points[0], placed.points[1],
                    placed.radius);
  } else if (placed.core == KP_CORE_BOX) {
    kp_transform frame = {position, kp_quat_look(kp_negate(placed.axes[2]), placed.axes[1])};
    kp_draw_box(search->world, pen_for(search), frame, kp_scale(placed.half_size, 2));
  } else {
    for (int i = 0; i < kp_array_count(placed.hull->faces); i++) {
      draw_face(search, &placed, kp_out_of_axes(placed.axes, placed.hull->faces[i].normal));
    }
  }
}

static void draw_hits(const kp_search *search) {
  for (int i = 0; i < search->hits->count; i++) {
    const kp_hit *hit = &search->hits->items[i];
    kp_draw_point(search->world, pen_for(search), hit->point);
    kp_draw_line(search->world, pen_for(search), hit->point,
                 kp_add_scaled(hit->point, hit->normal, 0.25F));
  }
}

void kp_draw_overlap(const kp_search *search, const kp_convex *volume) {
  draw_convex(search, volume, search->origin);
  draw_hits(search);
}

void kp_draw_probe(const kp_search *search, const kp_probe *probe) {
  const kp_hit *stop = search->nearest_only && search->hits->count > 0 ? search->hits->items : NULL;
  kp_vec3 end = kp_add_scaled(search->origin, probe->path.direction,
                              stop ? stop->distance : probe->path.length);
  if (probe->kind == KP_PROBE_POINT && stop) end = stop->point;
  kp_draw_line(search->world, pen_for(search), search->origin, end);
  if (probe->kind == KP_PROBE_SWEEP) {
    draw_convex(search, probe->convex, search->origin);
    draw_convex(search, probe->convex, end);
  }
  draw_hits(search);
}
