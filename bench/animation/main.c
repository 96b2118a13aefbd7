// What posing costs, and what a character costs when nobody reads its pose.
#include "kipup/collision/body.h"
#include "kipup/ragdoll/get_up.h"
#include "kipup/ragdoll/ragdoll.h"
#include "kipup/world/world.h"
#include "measure.h"
#include "ragdoll/layer.h"

enum { COUNT = 1000, ROW = 32, ROUNDS = 20 };

typedef struct crowd {
  kp_world *world;
  kp_character characters[COUNT];
} crowd;

typedef void task(const crowd *people);

static void gather(crowd *people) {
  kp_world_definition definition = kp_world_defaults();
  kp_world_create(&definition, &people->world, NULL);
  kp_shape *slab = NULL;
  kp_shape_create_box((kp_vec3){400, 2, 400}, &slab, NULL);
  kp_body_definition floor = kp_body_defaults();
  floor.shape = slab;
  floor.transform.position.y = -1;
  kp_world_add_body(people->world, &floor, &(kp_body){0}, NULL);
  kp_shape_release(slab);
  for (int i = 0; i < COUNT; i++) {
    int row = i / ROW;
    kp_character_definition person = kp_character_defaults();
    person.position = (kp_vec3){(float)(i % ROW) * 4, 0, (float)row * 4};
    kp_world_add_character(people->world, &person, &people->characters[i], NULL);
  }
}

static void walk(const crowd *people) {
  for (int i = 0; i < COUNT; i++)
    kp_character_move(people->world, people->characters[i], (kp_vec3){0, 0, -1.5F}, NULL);
  kp_world_step(people->world);
}

static void step(const crowd *people) { kp_world_step(people->world); }

static void run_own_stages(const crowd *people) {
  kp_ragdolls_steer(people->world);
  kp_ragdolls_drive(people->world);
  kp_ragdolls_follow(people->world);
}

static void read_poses(const crowd *people) {
  kp_transform parts[KP_HUMANOID_PARTS];
  for (int i = 0; i < COUNT; i++)
    kp_ragdoll_read_transforms(people->world, people->characters[i], parts, NULL);
}

static void find_room(const crowd *people) {
  kp_standing_room room;
  for (int i = 0; i < COUNT; i++)
    kp_character_standing_room(people->world, people->characters[i], 1.8F, &room, NULL);
}

static void report(const char *name, task *work, const crowd *people) {
  double times[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    double start = kp_clock_thread_seconds();
    work(people);
    times[round] = kp_clock_thread_seconds() - start;
  }
  printf("%-44s %9.1f ns a character\n", name, bench_median(times, ROUNDS) * 1e9 / COUNT);
}

int main(void) {
  static crowd people;
  gather(&people);
  report("walking: the whole step", walk, &people);
  report("walking: animation's share", run_own_stages, &people);
  report("walking: reading 15 bones", read_poses, &people);
  for (int i = 0; i < COUNT; i++) kp_character_go_limp(people.world, people.characters[i], NULL);
  for (int tick = 0; tick < 40; tick++) step(&people);
  report("limp and awake: the whole step", step, &people);
  report("limp and awake: following the pelvis", run_own_stages, &people);
  for (int tick = 0; tick < 400; tick++) step(&people);
  report("asleep: the whole step", step, &people);
  report("asleep: finding room to stand", find_room, &people);
  kp_world_destroy(people.world);
  return 0;
}
