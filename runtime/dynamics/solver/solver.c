#include "dynamics/worker.h"

static void solve_batch(void *context, int item, int thread) {
  const kp_world *world = context;
  kp_solver *solver = &world->dynamics->workers[thread].solver;
  kp_batch batch = world->dynamics->batches[item];
  solver->world = world;
  kp_plan_batch(solver, batch);
  kp_load_bodies(solver, batch);
  KP_PICK_WIDE(world->lanes, kp_run_substeps)(solver);
  kp_store_bodies(solver, batch);
}

void kp_solve_batches(kp_world *world) {
  kp_dynamics *dynamics = world->dynamics;
  kp_threads_run(dynamics->threads, kp_array_count(dynamics->batches), solve_batch, world);
}

void kp_solver_free(kp_solver *solver) {
  for (int kind = 0; kind < KP_LINK_KINDS; kind++) {
    arrfree(solver->links[kind]);
    arrfree(solver->unsorted[kind]);
  }
  arrfree(solver->slots);
  arrfree(solver->origins);
  arrfree(solver->memory);
  arrfree(solver->colours);
  arrfree(solver->key_starts);
  arrfree(solver->nearby);
}
