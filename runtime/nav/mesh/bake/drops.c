// From points along the mesh's walls, the body is moved straight out against the real triangles. A
// slow body follows the ground and a fast one flies level, so both ways, and all between, must be
// free.
#include "nav/mesh/bake/drops.h"

#include "base/elementary.h"
#include "geometry/convex.h"

// Drops are about this many of the body's radii apart.
#define SPACING 8

// A drop starts this far inside its polygon, and the level way is this far above the ground.
#define ALLOWANCE 0.02F

// Of a steep face's normal, across the way. More would turn the body aside.
#define MOST_SIDEWAYS 0.25F

typedef struct finding {
  const kp_field *field;
  kp_nearby nearby;
  kp_tile *tile;
  float radius, least_up;
  float highest;  // The most that a drop descends.
  double longest; // As seen from above.
  double run_out; // Past the foot of a ledge, to where the mesh must have begun.

  // The drop being tried, with its triangles relative to its start.
  kp_vec3 from, direction;
  kp_convex *triangles;
  kp_bounds *bounds;
} finding;

static float highest_drop(const kp_bake_settings *settings, const kp_profile *profile) {
  return settings->drop < 0 ? profile->height / 2 : settings->drop;
}

static double run_out(const kp_bake_settings *settings, const kp_profile *profile) {
  return kp_least(settings->tolerance, profile->radius) + settings->cell;
}

// The clearance above the ledge and that below it, and as much again for a face that leans.
static double longest_drop(const kp_bake_settings *settings, const kp_profile *profile) {
  return 4 * profile->radius + 2 * (run_out(settings, profile) + settings->cell);
}

double kp_drops_reach(const kp_bake_settings *settings, const kp_profile *profile) {
  if (highest_drop(settings, profile) <= profile->step) return 0;
  return longest_drop(settings, profile) + profile->radius + profile->margin;
}

// A quick "no" for most walls: whether the field has any floor ahead that is low enough.
static bool has_lower_floor(const finding *work) {
  const kp_field *field = work->field;
  const kp_window *window = &field->raster->window;
  kp_plan start =
      kp_plan_minus(kp_plan_of(work->from), kp_window_to_world(window, (kp_plan){0, 0}));
  start = kp_plan_along((kp_plan){0.5, 0.5}, start, 1 / window->cell);
  for (int cells = 1; cells < kp_stature_border(&field->stature, window->cell); cells++) {
    kp_plan place = kp_plan_along(start, kp_plan_of(work->direction), cells);
    int at = field->tops[(int)place.z * window->side + (int)place.x];
    for (; at >= 0; at = field->spots[at].below) {
      float fall = work->from.y - field->spots[at].height;
      if (field->spots[at].state != KP_SPOT_REMOVED && fall > field->stature.step &&
          fall <= work->highest + ALLOWANCE)
        return true;
    }
  }
  return false;
}

static void gather(finding *work) {
  kp_vec3 end = kp_scale(work->direction, (float)work->longest);
  kp_bounds room =
      kp_bounds_grown(kp_bounds_with_point((kp_bounds){KP_ZERO, KP_ZERO}, end), work->radius);
  room.lower.y -= work->highest;
  room.upper.y += work->field->stature.headroom + work->highest;
  kp_array_clear(work->triangles);
  kp_array_clear(work->bounds);
  for (int i = 0; i < work->nearby.count; i++) {
    const kp_vec3 *corners = work->nearby.level[work->nearby.chosen[i]].corners;
    kp_vec3 a = kp_subtract(corners[0], work->from), b = kp_subtract(corners[1], work->from),
            c = kp_subtract(corners[2], work->from);
    kp_bounds bounds = kp_bounds_with_point((kp_bounds){kp_lowest(a, b), kp_highest(a, b)}, c);
    if (!kp_bounds_overlap(bounds, room)) continue;
    arrput(work->triangles, kp_convex_triangle(a, b, c));
    arrput(work->bounds, bounds);
  }
}

static bool cast(const finding *work, kp_convex body, kp_course course, kp_impact *first) {
  kp_bounds start = kp_convex_bounds(&body);
  kp_vec3 way = kp_scale(course.direction, course.length);
  kp_bounds swept =
      kp_bounds_union(start, (kp_bounds){kp_add(start.lower, way), kp_add(start.upper, way)});
  bool has_hit = false;
  float limit = course.length;
  for (int i = 0; i < kp_array_count(work->triangles) && limit > 0; i++) {
    kp_impact impact;
    if (!kp_bounds_overlap(swept, work->bounds[i]) ||
        !kp_convex_cast(&body, course, limit, &work->triangles[i], &impact))
      continue;
    has_hit = true;
    *first = impact;
    limit = impact.distance;
  }
  return has_hit;
}

// Where the body rests, at some distance along the way.
typedef struct rest {
  float height; // Of its feet, above the start.
  kp_vec3 normal;
} rest;

// Lets the feet down from a height. False if something is there, or the ground is too far down.
static bool let_down(const finding *work, double distance, float height, rest *found) {
  kp_vec3 center =
      kp_add_scaled(kp_scale(work->direction, (float)distance), KP_UP, height + work->radius);
  kp_course down = {kp_negate(KP_UP), height + work->highest + ALLOWANCE};
  kp_impact impact = {0};
  if (!cast(work, kp_convex_capsule(center, center, work->radius), down, &impact) ||
      impact.distance <= 0)
    return false;
  *found = (rest){height - impact.distance, impact.normal};
  return true;
}

static bool is_level_way_free(const finding *work, double distance, float height) {
  float low = height + ALLOWANCE + work->radius;
  float high = kp_max(height + ALLOWANCE + work->field->stature.headroom - work->radius, low);
  kp_convex body = kp_convex_capsule(kp_scale(KP_UP, low), kp_scale(KP_UP, high), work->radius);
  kp_impact impact;
  return !cast(work, body, (kp_course){work->direction, (float)distance}, &impact);
}

// A face too steep to stand on has to send the body on its way, and not aside. One that the body
// climbs has to be well short of that, since it may have been steeper between two strides.
static bool hinders(const finding *work, kp_vec3 normal) {
  if (kp_dot(work->direction, normal) < 0) return normal.y < (1 + work->least_up) / 2;
  return normal.y < work->least_up && fabsf(kp_cross(work->direction, normal).y) > MOST_SIDEWAYS;
}

// Adds a drop for each place at which the body has come down and found room to stand.
static void try_drop(finding *work) {
  double cell = work->field->raster->window.cell, settled = 0;
  float climb = work->field->stature.rise + ALLOWANCE / 2;
  bool is_falling = false;
  rest last, next;
  if (!let_down(work, 0, work->field->stature.step, &last)) return;
  float top = last.height;
  for (int stride = 1; stride * cell <= work->longest; stride++, last = next) {
    double distance = stride * cell;
    if (!let_down(work, distance, top + climb, &next)) return;
    if (next.height > last.height + climb || hinders(work, next.normal)) return;
    top = kp_max(top, next.height);
    bool is_steady = next.height >= last.height - climb && next.normal.y >= work->least_up;
    settled = is_steady ? settled + cell : 0;
    is_falling |= !is_steady;
    if (!is_falling || settled < work->run_out || -next.height <= work->field->stature.step)
      continue;
    if (!is_level_way_free(work, distance, top)) return;
    // On a slope the feet are above the ground under them.
    float ground = next.height - work->radius * (1 / next.normal.y - 1);
    kp_vec3 to =
        kp_add_scaled(kp_add_scaled(work->from, work->direction, (float)distance), KP_UP, ground);
    arrput(work->tile->drops, ((kp_drop){work->from, to}));
    is_falling = false;
  }
}

// Short walls round a corner would each add a drop of their own.
static bool is_crowded(const finding *work) {
  for (int i = 0; i < kp_array_count(work->tile->drops); i++) {
    if (kp_distance(work->tile->drops[i].from, work->from) < 2 * work->radius) return true;
  }
  return false;
}

static void try_wall(finding *work, const kp_ground *ground, kp_plan from, kp_plan to) {
  double length = kp_plan_distance(from, to);
  kp_plan outward = {(to.z - from.z) / length, (from.x - to.x) / length};
  int count = kp_ceil_int(length / (SPACING * work->radius));
  work->direction = kp_plan_at_height(outward, 0);
  for (int i = 0; i < count; i++) {
    static const double tries[] = {0.5, 0.25, 0.75};
    int before = kp_array_count(work->tile->drops);
    for (int at = 0; at < KP_COUNT_OF(tries) && arrlen(work->tile->drops) == before; at++) {
      kp_plan point =
          kp_plan_along(kp_plan_lerp(from, to, (i + tries[at]) / count), outward, -ALLOWANCE / 4);
      work->from = kp_plan_at_height(point, kp_ground_height(ground, point));
      if (!has_lower_floor(work) || is_crowded(work)) continue;
      gather(work);
      try_drop(work);
    }
  }
}

void kp_find_drops(const kp_field *field, kp_nearby nearby, const kp_bake_settings *settings,
                   const kp_profile *profile, kp_tile *tile) {
  if (kp_drops_reach(settings, profile) == 0) return;
  finding work = {.field = field,
                  .nearby = nearby,
                  .tile = tile,
                  .radius = profile->radius + profile->margin / 2,
                  .least_up = kp_max(kp_cosf(profile->slope), 0.02F),
                  .highest = highest_drop(settings, profile),
                  .longest = longest_drop(settings, profile),
                  .run_out = run_out(settings, profile)};
  const kp_sheet *sheet = &tile->baked;
  for (int i = 0; i < kp_array_count(sheet->polygons); i++) {
    const kp_polygon *polygon = &sheet->polygons[i];
    for (int at = polygon->first; at < polygon->first + polygon->count; at++) {
      if (sheet->corners[at].across != KP_WALL) continue;
      try_wall(&work, &polygon->ground, sheet->corners[at].point,
               sheet->corners[kp_polygon_next(polygon, at)].point);
    }
  }
  arrfree(work.triangles);
  arrfree(work.bounds);
}
