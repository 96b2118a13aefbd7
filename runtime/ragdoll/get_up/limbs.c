// What the surroundings do to the limbs of a get-up.
#include "ragdoll/get_up/rise.h"

// The turn about its joint that lifts the far end of a placed part to a height. A part that points
// straight down has no way to prefer, so it is lifted less.
static kp_quat lift_of(const kp_ragdoll_record *ragdoll, int part, kp_transform placed,
                       float height) {
  const kp_link *link = &ragdoll->rig->links[part];
  kp_vec3 joint = kp_scale(link->frames[1].position, ragdoll->scale);
  kp_vec3 end = {0, copysignf(link->half_length * ragdoll->scale, -joint.y), 0};
  kp_vec3 lever = kp_rotate(placed.rotation, kp_subtract(end, joint));
  float length = kp_length(lever);
  float rise = kp_min(height - kp_to_world(placed, joint).y, 0.8F * length);
  if (lever.y >= rise) return KP_IDENTITY;
  kp_vec3 lifted = kp_scale(kp_unit_or(kp_level(lever), KP_ZERO),
                            sqrtf(kp_max(length * length - rise * rise, 0)));
  lifted.y = rise;
  return kp_quat_mix(KP_IDENTITY, kp_quat_between(lever, lifted),
                     kp_min(kp_length(kp_level(lever)) / (0.7F * length), 1));
}

// Limbs that a get-up's blend would swing through the ground slide over it.
static void keep_above_ground(const kp_ragdoll_record *ragdoll, kp_transform ground, float ahead,
                              kp_transform *forced) {
  const kp_rig *rig = ragdoll->rig;
  kp_transform placed[KP_MAX_PARTS];
  for (int i = 0; i < ragdoll->part_count; i++) {
    kp_transform on_bone = rig->links[i].on_bone;
    on_bone.position = kp_scale(on_bone.position, ragdoll->scale);
    placed[i] = kp_transform_relative(ground, kp_transform_compose(forced[i], on_bone));
    if (i == 0) continue;
    kp_rig_join_part(rig, ragdoll->scale, i, placed);
    if (!kp_set_has(ragdoll->returning, i)) continue;
    float done = kp_return_progress(&ragdoll->returns[i], ahead);
    float height = 0.5F * ragdoll->scale * rig->parts[i].radius - ragdoll->rise.sunk;
    kp_quat lift =
        kp_quat_mix(lift_of(ragdoll, i, placed[i], height), KP_IDENTITY, kp_ease(4 * done - 3));
    placed[i].rotation = kp_quat_multiply(lift, placed[i].rotation);
    kp_rig_join_part(rig, ragdoll->scale, i, placed);
    forced[i].rotation = kp_quat_multiply(kp_quat_multiply(ground.rotation, placed[i].rotation),
                                          kp_quat_inverse(on_bone.rotation));
  }
}

static void swerve(const kp_ragdoll_record *ragdoll, kp_vec3 up, float weight,
                   kp_transform *forced) {
  float angles[KP_MAX_PARTS];
  for (int i = 0; i < ragdoll->part_count; i++) {
    angles[i] = ragdoll->rise.swerves[i] + (i > 0 ? angles[ragdoll->rig->links[i].parent] : 0);
    if (kp_set_has(ragdoll->simulated, i)) continue;
    forced[i].rotation =
        kp_quat_multiply(kp_quat_axis_angle(up, angles[i] * weight), forced[i].rotation);
  }
}

void kp_rise_turn_limbs(const kp_world *world, const kp_ragdoll_record *ragdoll, kp_transform frame,
                        float ahead, kp_transform *forced) {
  keep_above_ground(ragdoll, frame, ahead, forced);
  if (!ragdoll->rise.dodges) return;
  float weight = kp_rise_weight(&ragdoll->rise, kp_rise_time(world, &ragdoll->rise) + ahead);
  swerve(ragdoll, kp_rotate(frame.rotation, KP_UP), weight, forced);
}
