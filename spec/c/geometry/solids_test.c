// Hulls, mass properties and tessellation, against formulas and brute force.
#include "base/array.h"
#include "geometry/axes.h"
#include "geometry/hull.h"
#include "geometry/shape.h"
#include "support/brute_force.h"
#include "support/test.h"

static const blob POINT = {.count = 1};

// The moment of inertia of 1 kg about an axis through the centre of mass.
static float moment_about(const kp_shape *shape, kp_vec3 axis) {
  kp_vec3 local = kp_unrotate(shape->mass.inertia_frame, axis);
  return kp_dot(kp_multiply(local, local), shape->mass.inertia);
}

static void check_is_box(const kp_shape *shape, kp_vec3 size, kp_transform place) {
  assert_near(shape->mass.volume, size.x * size.y * size.z, 1e-4);
  assert_near_vector(shape->mass.center, place.position, 1e-5);
  for (int axis = 0; axis < 3; axis++) {
    float side = kp_component(size, axis);
    float moment = moment_about(shape, kp_rotate(place.rotation, kp_unit_axis(axis)));
    assert_near(moment, (kp_length_squared(size) - side * side) / 12, 1e-5);
  }
}

static void a_lattice_wraps_to_a_box_of_six_faces(void **state UNUSED) {
  for (int seed = 0; seed < trial_count(100); seed++) {
    dice roll = {{(uint64_t)seed}, seed & 1};
    kp_transform place = {.position = roll_vector(&roll, 3)};
    place.rotation = roll_rotation(&roll);
    kp_vec3 points[125];
    for (int i = 0; i < 125; i++) {
      int steps[3] = {i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2};
      points[i] =
          kp_to_world(place, (kp_vec3){0.25F * steps[0], 0.5F * steps[1], 0.75F * steps[2]});
    }
    kp_shape *shape = NULL;
    assert_ok(kp_shape_create_hull(points, 125, &shape, NULL));
    assert_int_equal(kp_array_count(shape->hull->faces), 6);
    check_is_box(shape, (kp_vec3){1, 2, 3}, place);
    kp_shape_release(shape);
  }
}

static void two_halves_weigh_as_one_box(void **state UNUSED) {
  kp_transform place = {{1, 2, 3}, kp_quat_axis_angle((kp_vec3){1, 2, 3}, 1)};
  kp_shape *half = NULL;
  kp_shape *whole = NULL;
  assert_ok(kp_shape_create_box((kp_vec3){1, 2, 1.5F}, &half, NULL));
  kp_child children[2];
  for (int i = 0; i < 2; i++) {
    children[i] =
        (kp_child){half, {kp_to_world(place, (kp_vec3){0, 0, i ? 0.75F : -0.75F}), place.rotation}};
  }
  assert_ok(kp_shape_create_compound(children, 2, &whole, NULL));
  check_is_box(whole, (kp_vec3){1, 2, 3}, place);
  kp_shape_release(half);
  kp_shape_release(whole);
}

static void a_capsule_weighs_as_its_slices_do(void **state UNUSED) {
  kp_shape *shape = NULL;
  assert_ok(kp_shape_create_capsule(0.5F, 3, &shape, NULL));
  double volume = 0;
  double along = 0;
  double across = 0;
  for (int i = 0; i < 3000; i++) {
    double y = (i + 0.5) / 1000 - 1.5;
    double squared = 0.25 - pow(fmax(fabs(y) - 1, 0), 2);
    double slice = KP_PI * squared / 1000;
    volume += slice;
    along += slice * squared / 2;
    across += slice * (squared / 4 + y * y);
  }
  assert_near(shape->mass.volume, volume, 1e-5);
  assert_near(moment_about(shape, KP_UP), along / volume, 1e-5);
  assert_near(moment_about(shape, KP_RIGHT), across / volume, 1e-5);
  kp_shape_release(shape);
}

static void a_dense_ball_keeps_its_outstanding_points(void **state UNUSED) {
  static kp_vec3 points[5000];
  dice roll = {{1}, false};
  for (int i = 0; i < 5000; i++) points[i] = kp_unit_or(roll_vector(&roll, 1), KP_UP);
  kp_shape *shape = NULL;
  assert_ok(kp_shape_create_hull(points, 5000, &shape, NULL));
  assert_int_equal(kp_shape_describe(shape).point_count, KP_MAX_HULL_VERTICES);
  for (int i = 0; i < kp_array_count(shape->hull->faces); i++) {
    assert_near(shape->hull->faces[i].offset, 0.975, 0.025);
  }
  kp_shape_release(shape);
}

static void faces_are_convex_polygons_that_support_the_piece(void **state UNUSED) {
  for (int seed = 0; seed < trial_count(400); seed++) {
    dice roll = {{(uint64_t)seed}, seed & 1};
    model solid = roll_model(&roll, seed & 2 ? KP_BOX : KP_HULL);
    kp_convex convex = kp_shape_convex(solid.shape, (kp_transform){KP_ZERO, solid.rotation});
    kp_vec3 corners[KP_MAX_HULL_VERTICES];
    kp_vec3 normal;
    kp_vec3 direction = kp_unit_or(roll_vector(&roll, 1), KP_UP);
    int count = kp_convex_face(&convex, direction, corners, &normal);
    assert_true(count >= 3 && kp_dot(normal, direction) > 0);
    for (int i = 0; i < count; i++) {
      assert_near(
          brute_gap_along(&POINT, kp_precise_of(corners[i]), solid.blobs, kp_precise_of(normal)), 0,
          1e-5);
      kp_vec3 turn = kp_cross(kp_subtract(corners[(i + 1) % count], corners[i]),
                              kp_subtract(corners[(i + 2) % count], corners[i]));
      assert_true(kp_dot(turn, normal) > -1e-6F);
    }
    kp_shape_release(solid.shape);
  }
}

typedef struct survey {
  const model *solid;
  double volume;
  int count;
} survey;

static void survey_triangle(void *context, const kp_vec3 corners[3]) {
  survey *sum = context;
  sum->count++;
  sum->volume += kp_dot(corners[0], kp_cross(corners[1], corners[2])) / 6;
  kp_vec3 middle = kp_lerp(kp_lerp(corners[0], corners[1], 0.5F), corners[2], 0.3F);
  double standoff = 0.02 * sum->solid->blobs->radius;
  assert_near(brute_gap(&POINT, kp_precise_of(middle), sum->solid), standoff, standoff + 1e-5);
}

static void triangles_enclose_a_shape_and_face_outward(void **state UNUSED) {
  for (int seed = 0; seed < 36; seed++) {
    dice roll = {{(uint64_t)seed}, false};
    model solid = roll_model(&roll, seed % 6);
    survey sum = {.solid = &solid};
    kp_shape_triangles(solid.shape, (kp_transform){KP_ZERO, solid.rotation}, survey_triangle, &sum);
    float volume = solid.shape->mass.volume;
    if (volume > 0) assert_near(sum.volume / volume, 1.04, 0.041);
    if (volume == 0) assert_int_equal(sum.count, solid.count);
    kp_shape_release(solid.shape);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_lattice_wraps_to_a_box_of_six_faces),
      cmocka_unit_test(two_halves_weigh_as_one_box),
      cmocka_unit_test(a_capsule_weighs_as_its_slices_do),
      cmocka_unit_test(a_dense_ball_keeps_its_outstanding_points),
      cmocka_unit_test(faces_are_convex_polygons_that_support_the_piece),
      cmocka_unit_test(triangles_enclose_a_shape_and_face_outward),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
