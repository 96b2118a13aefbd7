#include "base/draw.h"
#include "kipup/collision/body.h"
#include "kipup/collision/query.h"
#include "kipup/world/draw.h"
#include "kipup/world/world.h"
#include "support/test.h"

static const kp_pen script_pen = {.layer = KP_DRAW_SCRIPTS};

static kp_world *world_with(const kp_shape *shape, kp_vec3 position) {
  kp_world *world = NULL;
  kp_world_definition definition = kp_world_defaults();
  assert_ok(kp_world_create(&definition, &world, NULL));
  kp_body_definition body = kp_body_defaults();
  body.shape = shape;
  body.transform.position = position;
  assert_ok(kp_world_add_body(world, &body, &(kp_body){0}, NULL));
  kp_shape_release(shape);
  return world;
}

static kp_world *world_with_a_ball(void) {
  kp_shape *ball = NULL;
  assert_ok(kp_shape_create_sphere(2, &ball, NULL));
  return world_with(ball, (kp_vec3){1, 2, 3});
}

static void drawing_that_is_off_allocates_nothing(void **state UNUSED) {
  kp_world *world = world_with_a_ball();
  long before = allocations_so_far();
  kp_draw_text(world, script_pen, KP_ZERO, "unseen");
  kp_draw_cone(world, script_pen, KP_ZERO, KP_FORWARD, 1);
  kp_world_open_frame(world);
  assert_int_equal(kp_world_frame(world).count, 0);
  assert_int_equal(allocations_so_far(), before);
  kp_world_destroy(world);
}

static void a_frame_adds_the_colliders_and_takes_them_away(void **state UNUSED) {
  kp_world *world = world_with_a_ball();
  assert_ok(kp_draw_set_layers(world, KP_DRAW_ALL_LAYERS, NULL));
  kp_draw_text(world, script_pen, KP_ZERO, "kept");
  kp_world_open_frame(world);
  kp_draw_text(world, script_pen, KP_ZERO, "this frame's");
  kp_frame frame = kp_world_frame(world);
  assert_int_equal(frame.count, 3);
  assert_near_vector(frame.items[1].capsule.point0, ((kp_vec3){1, 2, 3}), 0);
  assert_near(frame.items[1].capsule.radius, 2, 0);
  kp_world_step(world);
  assert_int_equal(kp_world_frame(world).count, 1);
  assert_string_equal(kp_world_frame(world).items[0].text.string, "kept");
  kp_world_destroy(world);
}

static void a_full_list_counts_what_it_drops(void **state UNUSED) {
  kp_world *world = world_with_a_ball();
  assert_ok(kp_draw_set_layers(world, 1 << KP_DRAW_SCRIPTS, NULL));
  for (int i = 0; i < KP_MAX_DRAW_ITEMS + 7; i++) kp_draw_line(world, script_pen, KP_ZERO, KP_UP);
  assert_int_equal(kp_world_frame(world).count, KP_MAX_DRAW_ITEMS);
  assert_int_equal(kp_world_frame(world).dropped, 7);
  kp_world_destroy(world);
}

// The middle of each drawn triangle must lie on the surface that a ray meets.
static void a_height_field_is_drawn_as_it_collides(void **state UNUSED) {
  const float heights[] = {0, 3, 1, 2, 0, 4, 1, 5, 0};
  const bool holes[] = {false, true, false, false};
  kp_shape *field = NULL;
  assert_ok(kp_shape_create_height_field(&(kp_height_field_definition){heights, 3, 3, 2, holes},
                                         &field, NULL));
  kp_world *world = world_with(field, KP_ZERO);
  assert_ok(kp_draw_set_layers(world, 1 << KP_DRAW_COLLIDERS, NULL));
  kp_world_open_frame(world);
  kp_drawn_mesh mesh = kp_world_frame(world).items[0].mesh;
  assert_int_equal(mesh.triangle_count, 6);
  for (int first = 0; first < 18; first += 3) {
    kp_vec3 middle = KP_ZERO;
    for (int i = 0; i < 3; i++)
      middle = kp_add_scaled(middle, mesh.vertices[mesh.indices[first + i]], 1.0F / 3);
    kp_ray ray = {
        .origin = kp_add_scaled(middle, KP_UP, 10), .direction = {0, -1, 0}, .distance = 20};
    kp_hit hit;
    assert_ok(kp_world_raycast(world, &ray, NULL, &hit, NULL));
    assert_near(hit.distance, 10, 1e-4);
  }
  kp_world_destroy(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(drawing_that_is_off_allocates_nothing),
      cmocka_unit_test(a_frame_adds_the_colliders_and_takes_them_away),
      cmocka_unit_test(a_full_list_counts_what_it_drops),
      cmocka_unit_test(a_height_field_is_drawn_as_it_collides),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
