// Every query, for every pair of shapes, against brute force. The trials take turns: anywhere, or
// square so that degenerate cases abound; at the origin, or 5 km from it.
#include "kipup/collision/body.h"
#include "kipup/collision/query.h"
#include "kipup/world/world.h"
#include "support/brute_force.h"
#include "support/test.h"

#define TOLERANCE 3e-5

// How deep a cast may graze what it does not report.
#define GRAZE 2.5e-4

typedef struct trial {
  kp_world *world;
  model mover, body;
  kp_vec3 home; // The body's position.
  kp_transform from;
  kp_vec3 to;
  double rounding; // Of a point in the world's coordinates.
  int number;
} trial;

static const blob POINT = {.count = 1};

#define expect(scene, condition)                                                                   \
  if (!(condition))                                                                                \
  fail_msg("trial %d of kind %d against kind %d: %s", (scene)->number,                             \
           kp_shape_describe((scene)->mover.shape).kind,                                           \
           kp_shape_describe((scene)->body.shape).kind, #condition)

static kp_precise offset_of(const trial *scene, kp_vec3 point) {
  return kp_precise_subtract(kp_precise_of(point), kp_precise_of(scene->home));
}

static void run_trial(trial *scene, int mover_kind, int body_kind, void (*check)(const trial *)) {
  dice roll = {{(uint64_t)scene->number * 100 + (uint64_t)(mover_kind * 10 + body_kind)},
               scene->number & 1};
  scene->mover = roll_model(&roll, mover_kind);
  scene->body = roll_model(&roll, body_kind);
  scene->home = scene->number & 2 ? (kp_vec3){5000, -20, -5000} : KP_ZERO;
  scene->rounding = scene->number & 2 ? 5e-4 : TOLERANCE;
  scene->from = (kp_transform){
      kp_add(scene->home, roll_vector(&roll, scene->number & 4 ? 2.5F : 1)), scene->mover.rotation};
  scene->to = kp_add(scene->home, roll_vector(&roll, 1));
  kp_body_definition definition = kp_body_defaults();
  definition.shape = scene->body.shape;
  definition.transform = (kp_transform){scene->home, scene->body.rotation};
  kp_body body;
  assert_ok(kp_world_add_body(scene->world, &definition, &body, NULL));
  check(scene);
  assert_ok(kp_body_destroy(scene->world, body, NULL));
  kp_shape_release(scene->mover.shape);
  kp_shape_release(scene->body.shape);
}

static void for_each_pair(int last_mover_kind, int count, void (*check)(const trial *)) {
  static trial scene;
  kp_world_definition definition = kp_world_defaults();
  assert_ok(kp_world_create(&definition, &scene.world, NULL));
  for (int pair = 0; pair < (last_mover_kind + 1) * SHAPE_KIND_COUNT; pair++) {
    for (scene.number = 0; scene.number < trial_count(count); scene.number++) {
      run_trial(&scene, pair / SHAPE_KIND_COUNT, pair % SHAPE_KIND_COUNT, check);
    }
  }
  kp_world_destroy(scene.world);
}

// The blob that a hit names, as a model of its own.
static model piece_of(const trial *scene, const kp_hit *hit) {
  int index = hit->child >= 0 ? hit->child : hit->triangle >= 0 ? hit->triangle : 0;
  const bool *holes = kp_shape_describe(scene->body.shape).height_field.holes;
  for (int cell = 0; holes && cell < hit->triangle / 2; cell++) index -= 2 * holes[cell];
  return (model){.count = 1, .blobs = {scene->body.blobs[index]}};
}

// The point is on the named piece and `gap` from the mover, and the normal is an axis of that gap.
static void check_contact(const trial *scene, const blob *mover, kp_precise offset,
                          const kp_hit *hit, double gap, double tolerance) {
  model piece = piece_of(scene, hit);
  kp_precise point = offset_of(scene, hit->point);
  kp_precise normal = kp_precise_of(hit->normal);
  expect(scene, fabs(kp_length(hit->normal) - 1) < 1e-5);
  expect(scene, fabs(brute_gap(&POINT, point, &piece)) < scene->rounding);
  expect(scene, fabs(brute_gap_along(mover, offset, piece.blobs, normal) - gap) < tolerance);
  model opposite = {.count = 1, .blobs = {{1, {kp_precise_add_scaled(point, normal, gap)}, 0}}};
  expect(scene, fabs(brute_gap(mover, offset, &opposite)) < scene->rounding + tolerance);
}

static void check_overlap(const trial *scene) {
  kp_precise offset = offset_of(scene, scene->from.position);
  double gap = brute_gap(scene->mover.blobs, offset, &scene->body);
  kp_hit hit;
  kp_hits one = {.items = &hit, .capacity = 1};
  kp_hits any = {0};
  assert_ok(kp_world_overlap(scene->world, scene->mover.shape, scene->from, NULL, &one, NULL));
  assert_ok(kp_world_overlap(scene->world, scene->mover.shape, scene->from, NULL, &any, NULL));
  expect(scene, any.total == one.total);
  expect(scene, one.total ? gap < TOLERANCE : gap > 1e-6);
  assert_ok(kp_world_penetrations(scene->world, scene->mover.shape, scene->from, NULL, &one, NULL));
  expect(scene, one.total ? fabs(hit.depth + gap) < TOLERANCE : gap > 1e-6);
  if (one.total) check_contact(scene, scene->mover.blobs, offset, &hit, gap, 1e-4);
}

static void check_cast(const trial *scene, const blob *mover, const kp_hit *hit, double graze) {
  kp_precise from = offset_of(scene, scene->from.position);
  kp_precise to = offset_of(scene, scene->to);
  double gap = brute_gap(mover, from, &scene->body);
  if (hit->started_inside) {
    expect(scene, hit->distance == 0 && fabs(hit->depth + gap) < TOLERANCE);
    return;
  }
  expect(scene, gap > -1e-4 - TOLERANCE);
  if (hit->body.id) {
    kp_precise direction = kp_precise_unit(kp_precise_subtract(to, from));
    to = kp_precise_add_scaled(from, direction, hit->distance);
    model piece = piece_of(scene, hit);
    expect(scene, hit->distance <= kp_distance(scene->from.position, scene->to));
    expect(scene, fabs(brute_gap(mover, to, &piece)) < (hit->distance > 0 ? 1e-4 : graze));
    expect(scene, kp_precise_dot(direction, kp_precise_of(hit->normal)) < 1e-3);
    check_contact(scene, mover, to, hit, 0, 2e-3);
  }
  expect(scene, !brute_gap_falls_below(mover, from, to, &scene->body, -graze));
}

static void check_sweep(const trial *scene) {
  kp_hit hit;
  assert_ok(kp_world_sweep(scene->world, &(kp_sweep){scene->mover.shape, scene->from, scene->to},
                           NULL, &hit, NULL));
  check_cast(scene, scene->mover.blobs, &hit, GRAZE);
}

// A point is never inside a triangle, so passing through one is found by the signs of volumes.
static bool pierces(const blob *triangle, kp_precise from, kp_precise to) {
  const kp_precise *corners = triangle->points;
  kp_precise normal = kp_precise_unit(kp_precise_area(corners[0], corners[1], corners[2]));
  double before = kp_precise_dot(normal, kp_precise_subtract(from, corners[0]));
  double after = kp_precise_dot(normal, kp_precise_subtract(to, corners[0]));
  if (before * after > 0 || fabs(before) < GRAZE || fabs(after) < GRAZE) return false;
  for (int i = 0; i < 3; i++) {
    kp_precise side = kp_precise_area(from, corners[i], corners[(i + 1) % 3]);
    if (kp_precise_dot(side, kp_precise_subtract(to, from)) * after < 1e-6) return false;
  }
  return true;
}

static void check_ray(const trial *scene) {
  kp_vec3 way = kp_subtract(scene->to, scene->from.position);
  if (kp_length(way) == 0) return;
  kp_hit hit;
  assert_ok(kp_world_raycast(scene->world, &(kp_ray){scene->from.position, way, kp_length(way)},
                             NULL, &hit, NULL));
  check_cast(scene, &POINT, &hit, GRAZE);
  kp_precise from = offset_of(scene, scene->from.position);
  kp_precise end = kp_precise_add_scaled(from, kp_precise_of(way),
                                         hit.body.id ? hit.distance / kp_length(way) : 1);
  for (int i = 0; i < scene->body.count; i++) {
    expect(scene, scene->body.blobs[i].count != 3 || !pierces(&scene->body.blobs[i], from, end));
  }
}

static void check_closest_point(const trial *scene) {
  kp_precise offset = offset_of(scene, scene->from.position);
  double gap = brute_gap(&POINT, offset, &scene->body);
  kp_hit hit;
  assert_ok(kp_world_closest_point(scene->world, scene->from.position, 1.5F, NULL, &hit, NULL));
  expect(scene, hit.body.id ? fabs(hit.distance - hit.depth - gap) < TOLERANCE : gap > 1.5);
  if (hit.body.id) check_contact(scene, &POINT, offset, &hit, gap, 1e-4);
}

static void overlaps_and_depths_match(void **state UNUSED) {
  for_each_pair(KP_HULL, 160, check_overlap);
}
static void sweeps_match(void **state UNUSED) { for_each_pair(KP_HULL, 40, check_sweep); }
static void rays_match(void **state UNUSED) { for_each_pair(KP_SPHERE, 240, check_ray); }
static void closest_points_match(void **state UNUSED) {
  for_each_pair(KP_SPHERE, 400, check_closest_point);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(overlaps_and_depths_match),
      cmocka_unit_test(sweeps_match),
      cmocka_unit_test(rays_match),
      cmocka_unit_test(closest_points_match),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
