#include "dynamics/solver/packs.h"

#define FIRMNESS 0.99F
#define PAIR_FIRMNESS 0.985F

#define SCREW_FLOATS 8

static int pack_count(const kp_solver *solver, kp_link_kind kind) {
  return kp_array_count(solver->links[kind]) / KP_LANES;
}

size_t KP_WIDE(kp_pack_bytes)(const kp_solver *solver) {
  int contacts = pack_count(solver, KP_PAIR_LINKS) + pack_count(solver, KP_FIXED_LINKS);
  return (size_t)contacts * sizeof(contact_pack) +
         (size_t)pack_count(solver, KP_JOINT_LINKS) * sizeof(joint_pack);
}

KP_INLINE void point_at(void *pointers[KP_LANES], kp_solver_body *first) {
  for (int lane = 0; lane < KP_LANES; lane++) pointers[lane] = first + lane;
}

KP_INLINE wide_symmetric turn_inertia_to_world(void *const *bodies, wide_quad rotation) {
  wide_quad moments = wide_gather(bodies, BODY_FIELD(principal[0]));
  wide_quad frame = wide_compose(rotation, wide_gather(bodies, BODY_FIELD(principal[1])));
  wide_vector x = wide_x_axis(frame);
  wide_vector y = wide_y_axis(frame);
  wide_matrix axes = {x, y, wide_cross(x, y)};
  wide_matrix scaled = {wide_scale(x, moments.vector.x), wide_scale(y, moments.vector.y),
                        wide_scale(axes.z, moments.vector.z)};
  wide_vector along_x = wide_transform(&scaled, (wide_vector){x.x, y.x, axes.z.x});
  wide_vector along_y = wide_transform(&scaled, (wide_vector){x.y, y.y, axes.z.y});
  wide_vector along_z = wide_transform(&scaled, (wide_vector){x.z, y.z, axes.z.z});
  wide_symmetric m = {along_x.x, along_y.y, along_z.z, along_x.y, along_x.z, along_y.z};
  wide_scatter(bodies, BODY_FIELD(inverse_mass[0]),
               (wide_quad){{m.xx, m.yy, m.zz}, moments.scalar});
  wide_scatter(bodies, BODY_FIELD(inverse_mass[1]), (wide_quad){{m.xy, m.xz, m.yz}, WIDE_ZERO});
  return m;
}

// A body's angular `gain` arrives as an angular impulse.
static void prepare_bodies(kp_solver_body *first) {
  void *bodies[KP_LANES];
  point_at(bodies, first);
  wide_symmetric m = turn_inertia_to_world(bodies, wide_gather(bodies, BODY_FIELD(rotation)));
  wide_vector gain = wide_apply(&m, wide_gather(bodies, BODY_FIELD(gain.angular)).vector);
  wide_scatter(bodies, BODY_FIELD(gain.angular), (wide_quad){gain, WIDE_ZERO});
}

// Refitted contacts take in the turn so far, and add their pushes afresh.
static void refit_bodies(kp_solver_body *first) {
  void *bodies[KP_LANES];
  point_at(bodies, first);
  wide_quad rotation = wide_gather(bodies, BODY_FIELD(rotation));
  wide_quad undoing = wide_gather(bodies, BODY_FIELD(settled));
  undoing.scalar = -undoing.scalar;
  wide_scatter(bodies, BODY_FIELD(turn), wide_compose(rotation, undoing));
  turn_inertia_to_world(bodies, rotation);
  for (kp_solver_body *body = first; body < first + KP_LANES; body++) {
    body->settled = body->rotation;
    body->travel.angular = (kp_quad){0};
    body->pushed = (kp_screw){0};
  }
}

KP_INLINE kp_lanes part_of(const kp_screw *screw, int at) {
  return kp_lanes_load((const float *)screw + at);
}

KP_INLINE void set_part(kp_screw *screw, int at, kp_lanes value) {
  kp_lanes_store((float *)screw + at, value);
}

// Contacts keep their directions for the step, so what they did in the last substep is their warm
// start for this one, with no pass over them.
static void accelerate(const kp_solver *solver) {
  for (kp_solver_body *body = solver->bodies; body < solver->bodies + solver->body_count; body++) {
    for (int at = 0; at < SCREW_FLOATS; at += KP_LANES) {
      kp_lanes free = part_of(&body->velocity, at) * part_of(&body->damping, at);
      set_part(&body->velocity, at, free + part_of(&body->gain, at) + part_of(&body->pushed, at));
    }
  }
}

// Called with -1 before a pass over the contacts and 1 after it, this adds what the pass did.
static void note_pushes(const kp_solver *solver, float sign) {
  for (kp_solver_body *body = solver->bodies; body < solver->bodies + solver->body_count; body++) {
    for (int at = 0; at < SCREW_FLOATS; at += KP_LANES) {
      set_part(&body->pushed, at, part_of(&body->pushed, at) + part_of(&body->velocity, at) * sign);
    }
  }
}

static void advance(kp_solver_body *first, float seconds) {
  void *bodies[KP_LANES];
  point_at(bodies, first);
  wide_vector spin = wide_gather(bodies, BODY_FIELD(velocity.angular)).vector;
  wide_vector half = wide_scale(spin, kp_splat(seconds * 0.5F));
  // The scalar is the start of the series for angle / tan(angle), which makes the turn its true
  // size.
  wide_quad turn = {half, 1 - wide_dot(half, half) * (1.0F / 3)};
  wide_quad turned = wide_compose(turn, wide_gather(bodies, BODY_FIELD(rotation)));
  kp_lanes factor =
      1 / kp_lanes_sqrt(wide_dot(turned.vector, turned.vector) + turned.scalar * turned.scalar);
  wide_scatter(bodies, BODY_FIELD(rotation),
               (wide_quad){wide_scale(turned.vector, factor), turned.scalar * factor});
  for (kp_solver_body *body = first; body < first + KP_LANES; body++) {
    for (int at = 0; at < SCREW_FLOATS; at += KP_LANES) {
      set_part(&body->travel, at,
               part_of(&body->travel, at) + part_of(&body->velocity, at) * seconds);
    }
  }
}

static void pass_over(const kp_solver *solver, const joint_packs *joints,
                      const contact_packs *contacts, const softness soft[KP_LINK_KINDS],
                      bool opens_substep) {
  KP_WIDE(kp_solve_joints)(joints, soft[KP_JOINT_LINKS]);
  note_pushes(solver, -1);
  KP_WIDE(kp_solve_contacts)(contacts, soft[KP_PAIR_LINKS], soft[KP_FIXED_LINKS], opens_substep);
  note_pushes(solver, 1);
}

static void run_substep(const kp_solver *solver, const joint_packs *joints,
                        const contact_packs *contacts) {
  const kp_effort *effort = &solver->effort;
  float seconds = solver->substep_seconds;
  float rate = 1 / seconds;
  const softness soft[] = {
      {effort->joint_mending * rate, FIRMNESS, rate, effort->fastest_turning, 0},
      {effort->contact_mending * rate, PAIR_FIRMNESS, rate, effort->fastest_push, 0},
      {effort->contact_mending * rate, FIRMNESS, rate, effort->fastest_push, 0}};
  accelerate(solver);
  KP_WIDE(kp_warm_joints)(joints);
  for (int pass = 0; pass < effort->passes; pass++) {
    pass_over(solver, joints, contacts, soft, pass == 0);
  }
  for (int i = 0; i < solver->body_count; i += KP_LANES) advance(&solver->bodies[i], seconds);
  KP_WIDE(kp_move_surfaces)(contacts, seconds);
  if (effort->refits) {
    for (int i = 0; i < solver->body_count; i += KP_LANES) refit_bodies(&solver->bodies[i]);
    KP_WIDE(kp_refit_contacts)(contacts);
  }
  KP_WIDE(kp_aim_joints)(joints, effort->refits);
}

// A rigid pass takes out the speed that mending errors put in, so that it never becomes momentum.
static void relax(const kp_solver *solver, const joint_packs *joints, const contact_packs *contacts,
                  bool last) {
  softness rigid = {
      .firmness = 1, .per_substep = 1 / solver->substep_seconds, .idle_gap = last ? 1e3F : 0};
  pass_over(solver, joints, contacts, (softness[]){rigid, rigid, rigid}, false);
}

void KP_WIDE(kp_run_substeps)(kp_solver *solver) {
  joint_packs joints = {(joint_pack *)(solver->bodies + solver->body_count),
                        pack_count(solver, KP_JOINT_LINKS)};
  int pair_count = pack_count(solver, KP_PAIR_LINKS);
  contact_packs contacts = {(contact_pack *)(joints.packs + joints.count), pair_count,
                            pair_count + pack_count(solver, KP_FIXED_LINKS)};
  for (int i = 0; i < solver->body_count; i += KP_LANES) prepare_bodies(&solver->bodies[i]);
  KP_WIDE(kp_load_contacts)(solver, &contacts);
  KP_WIDE(kp_load_joints)(solver, &joints);
  KP_WIDE(kp_aim_joints)(&joints, false);
  for (int left = solver->substeps - 1; left >= 0; left--) {
    run_substep(solver, &joints, &contacts);
    if (left == 0 || solver->effort.relaxes) relax(solver, &joints, &contacts, left == 0);
  }
  if (solver->bouncy) KP_WIDE(kp_bounce_contacts)(&contacts);
  KP_WIDE(kp_store_joints)(solver, &joints);
  KP_WIDE(kp_store_contacts)(solver, &contacts);
}
