// Numbers a batch's bodies, and sorts its constraints into packs by greedy graph colouring.
#include "dynamics/solver/solver.h"

static inline int add_body(kp_solver *solver, int slot, kp_vec3 origin) {
  arrput(solver->slots, slot);
  arrput(solver->origins, origin);
  return kp_array_count(solver->slots) - 1;
}

static const kp_cluster *cluster_of(const kp_world *world, const kp_island *island, int i) {
  return kp_cluster_at(world, world->dynamics->by_island[island->first + i]);
}

// A large scene has pushed the joints out of the cache since the last step.
static void fetch_joints(const kp_world *world, const kp_cluster *cluster) {
  for (int i = 0; i < kp_array_count(cluster->joints); i++) {
    const char *joint = (const char *)kp_joint_at(world, cluster->joints[i]);
    for (size_t at = 0; at <= offsetof(kp_joint_record, middle); at += 56) {
      __builtin_prefetch(joint + at);
    }
  }
}

static void number_bodies(kp_solver *solver, const kp_island *island) {
  const kp_world *world = solver->world;
  kp_vec3 origin = cluster_of(world, island, 0)->origin;
  for (int i = 0; i < island->count; i++) {
    const kp_cluster *cluster = cluster_of(world, island, i);
    fetch_joints(world, cluster);
    for (uint64_t left = cluster->simulated; left;) {
      int slot = cluster->members[kp_take_bit(&left)].slot;
      kp_member_at(world, slot)->solver_index = add_body(solver, slot, origin);
    }
  }
}

// A fixed body gets a copy for each joint, so that it never ties their colours together.
static inline int joint_end(kp_solver *solver, int slot, kp_vec3 origin) {
  if (!kp_is_simulated(solver->world, slot)) return add_body(solver, slot, origin);
  return kp_member_at(solver->world, slot)->solver_index;
}

static void link_joints(kp_solver *solver, const kp_cluster *cluster, kp_vec3 origin) {
  for (int i = 0; i < kp_array_count(cluster->joints); i++) {
    kp_joint_record *joint = kp_joint_at(solver->world, cluster->joints[i]);
    int first = joint_end(solver, joint->bodies[0], origin);
    int second = joint_end(solver, joint->bodies[1], origin);
    kp_coloured_link link = {{joint, {first, second}}, (int)joint->rows};
    arrput(solver->unsorted[KP_JOINT_LINKS], link);
  }
}

static void link_contacts(kp_solver *solver, const kp_cluster *cluster) {
  const kp_member *members = solver->world->dynamics->members;
  for (int i = 0; i < kp_array_count(cluster->contacts); i++) {
    kp_contact *contact = &cluster->contacts[i];
    int other = contact->fixed ? 0 : members[contact->other].solver_index;
    kp_coloured_link link = {{contact, {members[contact->body].solver_index, other}}, 0};
    arrput(solver->unsorted[contact->fixed ? KP_FIXED_LINKS : KP_PAIR_LINKS], link);
    solver->bouncy |= contact->restitution > 0;
  }
}

static int take_colour(kp_colours *first, kp_colours *second) {
  uint64_t open = ~(first->first | second->first);
  if (open) {
    int colour = __builtin_ctzll(open);
    first->first |= (uint64_t)1 << colour;
    second->first |= (uint64_t)1 << colour;
    return colour;
  }
  int beyond = first->beyond > second->beyond ? first->beyond : second->beyond;
  first->beyond = second->beyond = beyond + 1;
  return 64 + beyond;
}

// Gives each link its key, and counts the links of each key into `key_starts`.
static void colour_links(kp_solver *solver, kp_link_kind kind) {
  arrsetlen(solver->colours, arrlenu(solver->slots));
  memset(solver->colours, 0, arrlenu(solver->slots) * sizeof *solver->colours);
  kp_array_clear(solver->key_starts);
  int keys_a_colour = kind == KP_JOINT_LINKS ? KP_ROW_KINDS : 1;
  int second = kind == KP_FIXED_LINKS ? 0 : 1;
  for (int i = 0; i < kp_array_count(solver->unsorted[kind]); i++) {
    kp_coloured_link *next = &solver->unsorted[kind][i];
    const int *bodies = next->link.bodies;
    next->key +=
        keys_a_colour * take_colour(&solver->colours[bodies[0]], &solver->colours[bodies[second]]);
    while (kp_array_count(solver->key_starts) <= next->key) arrput(solver->key_starts, 0);
    solver->key_starts[next->key]++;
  }
}

static void sort_links(kp_solver *solver, kp_link_kind kind) {
  int lanes = solver->world->lanes;
  int total = 0;
  for (int key = 0; key < kp_array_count(solver->key_starts); key++) {
    int count = solver->key_starts[key];
    solver->key_starts[key] = total;
    total += (count + lanes - 1) & -lanes;
  }
  kp_array_clear(solver->links[kind]);
  if (total == 0) return;
  kp_link *links = arraddnptr(solver->links[kind], total);
  memset(links, 0, (size_t)total * sizeof *links);
  for (int i = 0; i < kp_array_count(solver->unsorted[kind]); i++) {
    const kp_coloured_link *next = &solver->unsorted[kind][i];
    links[solver->key_starts[next->key]++] = next->link;
  }
}

static void link_constraints(kp_solver *solver, const kp_island *island) {
  kp_vec3 origin = cluster_of(solver->world, island, 0)->origin;
  for (int i = 0; i < island->count; i++) {
    link_joints(solver, cluster_of(solver->world, island, i), origin);
    link_contacts(solver, cluster_of(solver->world, island, i));
  }
}

void kp_plan_batch(kp_solver *solver, kp_batch batch) {
  const kp_island *islands = &solver->world->dynamics->islands[batch.first];
  solver->effort = kp_effort_for(islands->mood);
  solver->substeps = (solver->effort.substep_hz + solver->world->hz - 1) / solver->world->hz;
  solver->substep_seconds = solver->world->tick_seconds / (float)solver->substeps;
  solver->bouncy = false;
  kp_array_clear(solver->slots);
  kp_array_clear(solver->origins);
  add_body(solver, KP_NONE, KP_ZERO);
  for (int i = 0; i < batch.count; i++) number_bodies(solver, &islands[i]);
  solver->simulated_count = kp_array_count(solver->slots) - 1;
  for (int i = 0; i < batch.count; i++) link_constraints(solver, &islands[i]);
  for (kp_link_kind kind = 0; kind < KP_LINK_KINDS; kind++) {
    colour_links(solver, kind);
    sort_links(solver, kind);
    kp_array_clear(solver->unsorted[kind]);
  }
}
