// A host that has the public headers and no Lua.
#include "kipup/kipup.h"
#include "support/test.h"

static kp_world *world_with_a_floor(void) {
  kp_world *world = NULL;
  kp_world_definition definition = kp_world_defaults();
  assert_ok(kp_world_create(&definition, &world, NULL));
  kp_shape *slab = NULL;
  assert_ok(kp_shape_create_box((kp_vec3){20, 1, 20}, &slab, NULL));
  kp_body_definition floor = kp_body_defaults();
  floor.shape = slab;
  floor.transform.position.y = -0.5F;
  assert_ok(kp_world_add_body(world, &floor, NULL, NULL));
  kp_shape_release(slab);
  return world;
}

static void a_character_walks_and_a_ray_finds_its_capsule(void **state UNUSED) {
  kp_world *world = world_with_a_floor();
  kp_character_definition definition = kp_character_defaults();
  definition.mass = 55;
  kp_character character;
  assert_ok(kp_world_add_character(world, &definition, &character, NULL));
  while (kp_world_tick(world) < kp_world_ticks_in(world, 2)) {
    assert_ok(kp_character_move(world, character, (kp_vec3){1.5F, 0, 0}, NULL));
    kp_world_step(world);
  }
  assert_ok(kp_character_get_definition(world, character, &definition, NULL));
  assert_float_equal(definition.position.x, 1.5F * 2, 1e-3F);
  assert_float_equal(definition.mass, 55, 0);

  kp_body capsule;
  kp_hit hit;
  assert_ok(kp_character_get_body(world, character, &capsule, NULL));
  assert_ok(kp_world_raycast(world, &(kp_ray){{0, 1, 0}, {1, 0, 0}, 10}, NULL, &hit, NULL));
  assert_int_equal(hit.body.id, capsule.id);
  assert_float_equal(hit.distance, 3 - definition.profile.radius, 1e-3F);

  assert_ok(kp_character_destroy(world, character, NULL));
  assert_false(kp_body_is_alive(world, capsule));
  assert_int_equal(kp_character_get_body(world, character, &capsule, NULL), KP_MISUSE);
  kp_world_destroy(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_character_walks_and_a_ray_finds_its_capsule),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
