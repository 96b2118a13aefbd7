// A space that has been changed many times against one that is built afresh with the same contents.
#include "base/random.h"
#include "kipup/nav/grid.h"
#include "kipup/nav/obstacle.h"
#include "kipup/nav/voxels.h"
#include "nav/lattice/cell_math.h"
#include "support/test.h"

// Rooms are out of step with the bricks of 16, so that walls and doors fall all over those.
enum { ROOM = 13, ROOMS = 5, DOORS = 2 * ROOMS * ROOMS };

typedef struct town {
  kp_cell size;
  kp_space *space;
  kp_random random;
  kp_obstacle doors[DOORS];
  uint32_t door_ids[DOORS];
} town;

static kp_space *make_space(kp_cell size) {
  kp_space *space;
  kp_cell_layout layout = {size, .cell = 1};
  assert_ok(size.y == 1 ? kp_grid_create(&layout, &space, NULL)
                        : kp_voxels_create(&layout, KP_MEDIUM_AIR, &space, NULL));
  return space;
}

static void fill(town *map, kp_cell_box box, bool solid) {
  box = kp_cell_box_grown(box, 0, map->size);
  kp_grid_cell cell = {.terrain = solid ? KP_TERRAIN_WALL : KP_TERRAIN_FLOOR};
  assert_ok(map->size.y == 1
                ? kp_grid_fill(map->space, box, &cell, KP_GRID_TERRAIN, NULL)
                : kp_voxels_fill(map->space, box, solid ? KP_VOXEL_SOLID : KP_VOXEL_FREE, NULL));
}

static int below(town *map, int limit) { return (int)kp_random_below(&map->random, limit); }

// Each room has a door 3 cells wide in two of its walls.
static void add_door(town *map, int door) {
  kp_cell at = {door / 2 % ROOMS * ROOM, below(map, kp_most(map->size.y - 2, 1)),
                door / 2 / ROOMS * ROOM};
  *(door % 2 ? &at.x : &at.z) += 1 + below(map, ROOM - 3);
  kp_cell span = door % 2 ? (kp_cell){2, 2, 0} : (kp_cell){0, 2, 2};
  fill(map, (kp_cell_box){at, kp_cell_add(at, span)}, false);
  kp_vec3 size = {(float)span.x + 1, 3, (float)span.z + 1};
  kp_vec3 middle = kp_add_scaled((kp_vec3){(float)at.x, (float)at.y, (float)at.z}, size, 0.5F);
  map->doors[door] =
      (kp_obstacle){.position = middle, .size = size, .door = true, .open = below(map, 2)};
  assert_ok(kp_space_add_obstacle(map->space, &map->doors[door], &map->door_ids[door], NULL));
}

static town make_town(int height) {
  town map = {{ROOMS * ROOM, height, ROOMS * ROOM}, .random = {height}};
  map.space = make_space(map.size);
  for (int at = 0; at < map.size.x; at += ROOM) {
    fill(&map, (kp_cell_box){{at, 0, 0}, {at, height, map.size.z}}, true);
    fill(&map, (kp_cell_box){{0, 0, at}, {map.size.x, height, at}}, true);
  }
  for (int door = 0; door < DOORS; door++) add_door(&map, door);
  return map;
}

static kp_cell random_cell(town *map) {
  kp_cell at = {below(map, map->size.x), 0, 0};
  at.y = below(map, map->size.y);
  at.z = below(map, map->size.z);
  return at;
}

static void change(town *map) {
  if (below(map, 4) == 0) {
    kp_cell at = random_cell(map);
    bool solid = below(map, 8) > 0;
    fill(map, (kp_cell_box){at, kp_cell_add(at, (kp_cell){2, 2, 2})}, solid);
    return;
  }
  int door = below(map, DOORS);
  map->doors[door].open = !map->doors[door].open;
  assert_ok(kp_space_set_obstacle(map->space, map->door_ids[door], &map->doors[door], NULL));
}

static kp_space *built_afresh(const town *map) {
  kp_space *space = make_space(map->size);
  assert_ok(
      (map->size.y == 1 ? kp_grid_paste : kp_voxels_paste)(space, (kp_cell){0}, map->space, NULL));
  for (int door = 0; door < DOORS; door++) {
    assert_ok(kp_space_add_obstacle(space, &map->doors[door], &(uint32_t){0}, NULL));
  }
  return space;
}

// Whether a goal can be reached is known before a search expands anything.
static bool is_joined(kp_space *space, const kp_path_request *request) {
  kp_search *search;
  kp_path path = {0};
  assert_ok(kp_search_create(space, request, &search, NULL));
  kp_status status = kp_search_advance(search, 1, &path, &(bool){0}, NULL);
  kp_search_destroy(search);
  kp_path_free(&path);
  return status == KP_OK;
}

static kp_path_request random_request(town *map, const kp_profile *profile) {
  kp_path_request request = {.profile = profile, .cache = KP_CACHE_OFF};
  assert_ok(kp_cells_center(map->space, random_cell(map), &request.from, NULL));
  assert_ok(kp_cells_center(map->space, random_cell(map), &request.to, NULL));
  return request;
}

// A query after each change mends the tables, so any fault in them lasts until it is compared.
static void check_town(int height, int rounds, int changes) {
  static const kp_profile profiles[2] = {{.radius = 0}, {.radius = 0.7F, .height = 1.4F}};
  town map = make_town(height);
  int answers[2] = {0};
  for (int round = 0; round < rounds; round++) {
    for (int i = 0; i < changes; i++) {
      change(&map);
      kp_path_request request = random_request(&map, &profiles[i % 3 == 0]);
      is_joined(map.space, &request);
    }
    kp_space *fresh = built_afresh(&map);
    for (int i = 0; i < 100; i++) {
      kp_path_request request = random_request(&map, &profiles[i % 2]);
      bool joined = is_joined(fresh, &request);
      assert_int_equal(is_joined(map.space, &request), joined);
      answers[joined]++;
    }
    kp_space_release(fresh);
  }
  assert_true(answers[false] > 10 * rounds && answers[true] > 10 * rounds);
  kp_space_release(map.space);
}

static void a_changed_grid_joins_what_a_fresh_one_does(void **state UNUSED) {
  check_town(1, 40, 6);
}
static void changed_voxels_join_what_fresh_ones_do(void **state UNUSED) { check_town(36, 40, 10); }

// Enough changes to use the labels up.
static void voxels_stay_true_through_thousands_of_changes(void **state UNUSED) {
  check_town(36, 3, 1200);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_changed_grid_joins_what_a_fresh_one_does),
      cmocka_unit_test(changed_voxels_join_what_fresh_ones_do),
      cmocka_unit_test(voxels_stay_true_through_thousands_of_changes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
