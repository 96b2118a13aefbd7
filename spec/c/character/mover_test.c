#include "support/test.h"

#include "base/random.h"
#include "kipup/character/trial.h"
#include "kipup/collision/body.h"
#include "kipup/collision/query.h"
#include "kipup/world/world.h"

static void add_body(kp_world *world, kp_shape *shape, kp_transform transform) {
  kp_body_definition definition = kp_body_defaults();
  definition.shape = shape;
  definition.transform = transform;
  kp_body body;
  assert_ok(kp_world_add_body(world, &definition, &body, NULL));
  kp_shape_release(shape);
}

static kp_world *make_floor(void) {
  kp_world *world = NULL;
  kp_world_definition definition = kp_world_defaults();
  assert_ok(kp_world_create(&definition, &world, NULL));
  kp_shape *floor = NULL;
  assert_ok(kp_shape_create_box((kp_vec3){200, 2, 200}, &floor, NULL));
  add_body(world, floor, (kp_transform){{0, -1, 0}, KP_IDENTITY});
  return world;
}

static kp_vec3 random_vector(kp_random *random, float size) {
  float x = kp_random_between(random, -size, size);
  float y = kp_random_between(random, -size, size);
  return (kp_vec3){x, y, kp_random_between(random, -size, size)};
}

static kp_shape *random_shape(kp_random *random, int kind) {
  kp_shape *shape = NULL;
  kp_vec3 points[8];
  for (int i = 0; i < 8; i++) points[i] = random_vector(random, 1);
  const uint32_t indices[] = {0, 1, 2, 2, 1, 3};
  kp_mesh_definition mesh = {points, 4, indices, 2, NULL, 0};
  kp_vec3 size = kp_add(kp_abs(points[0]), (kp_vec3){0.02F, 0.02F, 0.02F});
  if (kind == 0) assert_ok(kp_shape_create_box(kp_scale(size, 2), &shape, NULL));
  if (kind == 1) assert_ok(kp_shape_create_capsule(size.x / 2, 3 * size.y, &shape, NULL));
  if (kind == 2) assert_ok(kp_shape_create_hull(points, 8, &shape, NULL));
  if (kind == 3) assert_ok(kp_shape_create_mesh(&mesh, &shape, NULL));
  return shape;
}

// Shapes of every kind at every angle, round a clear spot at the origin.
static kp_world *make_rubble(kp_random *random) {
  kp_world *world = make_floor();
  for (int i = 0; i < 120; i++) {
    kp_vec3 position = kp_multiply(random_vector(random, 1), (kp_vec3){9, 0.9F, 9});
    kp_quat rotation = kp_quat_axis_angle(random_vector(random, 1), (float)i);
    if (kp_length(kp_level(position)) < 2.5F) continue;
    add_body(world, random_shape(random, i % 4), (kp_transform){position, rotation});
  }
  return world;
}

static kp_character add_character(kp_world *world) {
  kp_character_definition definition = kp_character_defaults();
  kp_character character;
  assert_ok(kp_world_add_character(world, &definition, &character, NULL));
  return character;
}

static kp_character_state state_of(const kp_world *world, kp_character character) {
  kp_character_state state;
  assert_ok(kp_character_get_state(world, character, &state, NULL));
  return state;
}

// Runs about, jumps now and then, and turns back at the edge of the rubble.
static void choose_input(kp_random *random, int tick, const kp_character_state *state,
                         kp_character_input *input) {
  if (tick % 30 == 0) input->velocity = random_vector(random, tick % 300 ? 5 : 40);
  if (kp_length(state->position) > 9) input->velocity = kp_scale(state->position, -0.5F);
  input->jump = state->grounded && kp_random_below(random, 50) == 0 ? 5 : 0;
}

static void step_with(kp_world *world, kp_character character, const kp_character_input *input) {
  assert_ok(kp_character_move(world, character, input->velocity, NULL));
  assert_ok(kp_character_jump(world, character, input->jump, NULL));
  kp_world_step(world);
}

static void keeps_its_margin_from_every_kind_of_shape(UNUSED void **unused) {
  kp_filter filter = {.kinds = KP_STATIC_BODIES};
  int rounds = getenv("KIPUP_FULL") ? 400 : 6;
  for (int round = 0; round < rounds; round++) {
    kp_random random = {(uint64_t)round};
    kp_world *world = make_rubble(&random);
    kp_character character = add_character(world);
    kp_character_input input = {.jump = 0};
    kp_character_state state = state_of(world, character);
    float travelled = 0;
    for (int tick = 0, aloft = 0; tick < 1500; tick++) {
      choose_input(&random, tick, &state, &input);
      step_with(world, character, &input);
      kp_vec3 old = state.position;
      state = state_of(world, character);
      travelled += kp_distance(old, state.position);
      kp_hits hits = {.capacity = 0};
      assert_ok(kp_world_overlap_capsule(world, kp_add_scaled(state.position, KP_UP, 0.35F),
                                         kp_add_scaled(state.position, KP_UP, 1.45F), 0.354F,
                                         &filter, &hits, NULL));
      if (hits.total) fail_msg("round %d is in something at tick %d", round, tick);
      aloft = state.grounded ? 0 : aloft + 1;
      if (aloft > 240) fail_msg("round %d hangs in the air at tick %d", round, tick);
    }
    assert_true(travelled > 10);
    kp_world_destroy(world);
  }
}

static void replays_its_input_to_the_same_bits(UNUSED void **unused) {
  enum { TICKS = 600 };
  kp_random random = {7};
  kp_world *world = make_rubble(&random);
  kp_character character = add_character(world);
  static kp_character_input inputs[TICKS];
  static kp_character_state states[TICKS + 1];
  states[0] = state_of(world, character);
  for (int tick = 0; tick < TICKS; tick++) {
    if (tick) inputs[tick] = inputs[tick - 1];
    choose_input(&random, tick, &states[tick], &inputs[tick]);
    step_with(world, character, &inputs[tick]);
    states[tick + 1] = state_of(world, character);
  }
  for (int first = 0; first < TICKS; first += 150) {
    assert_ok(kp_character_set_state(world, character, &states[first], NULL));
    for (int tick = first; tick < TICKS; tick++) {
      assert_ok(kp_character_advance(world, character, &inputs[tick], NULL));
      assert_near_vector(state_of(world, character).position, states[tick + 1].position, 0);
    }
  }
  kp_world_destroy(world);
}

static void walks_without_allocating(UNUSED void **unused) {
  kp_world *world = make_floor();
  kp_character character = add_character(world);
  kp_character_input input = {.velocity = {3, 0, 0}};
  for (int tick = 0; tick < 5; tick++) step_with(world, character, &input);
  long before = allocations_so_far();
  for (int tick = 0; tick < 100; tick++) step_with(world, character, &input);
  assert_int_equal(allocations_so_far(), before);
  assert_near_vector(state_of(world, character).position, ((kp_vec3){5.25F, 0.005F, 0}), 1e-4);
  kp_world_destroy(world);
}

static void refuses_bad_input_and_changes_nothing(UNUSED void **unused) {
  kp_world *world = make_floor();
  kp_character character = add_character(world);
  uint64_t hash = kp_world_hash(world);
  kp_error error;
  assert_int_equal(kp_character_move(world, character, (kp_vec3){NAN, 0, 0}, &error), KP_MISUSE);
  assert_contains(error.message, "velocity");
  assert_int_equal(kp_character_face(world, character, KP_UP, &error), KP_MISUSE);
  kp_character_state state = state_of(world, character);
  state.height = 5;
  assert_int_equal(kp_character_set_state(world, character, &state, &error), KP_MISUSE);
  assert_contains(error.message, "height");
  kp_trial trial = {.profile = kp_profile_defaults(), .to = {1e6F, 0, 0}};
  kp_trial_result result;
  assert_int_equal(kp_world_try_move(world, &trial, &result, &error), KP_MISUSE);
  assert_true(kp_world_hash(world) == hash);
  assert_ok(kp_character_destroy(world, character, NULL));
  assert_int_equal(kp_character_jump(world, character, 1, &error), KP_MISUSE);
  kp_world_destroy(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(keeps_its_margin_from_every_kind_of_shape),
      cmocka_unit_test(replays_its_input_to_the_same_bits),
      cmocka_unit_test(walks_without_allocating),
      cmocka_unit_test(refuses_bad_input_and_changes_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
