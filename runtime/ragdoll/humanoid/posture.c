#include "ragdoll/humanoid/posture.h"

static const int ARMS[2] = {KP_LEFT_UPPER_ARM, KP_RIGHT_UPPER_ARM};
static const int LEGS[2] = {KP_LEFT_THIGH, KP_RIGHT_THIGH};
static const float OUTWARD[2] = {-1, 1};

static const kp_part *part_of(const kp_puppet *puppet, int part) {
  return &puppet->rig->parts[puppet->parts[part]];
}

static kp_vec3 rest_span(const kp_puppet *puppet, int part) {
  return kp_subtract(part_of(puppet, part + 1)->anchor, part_of(puppet, part)->anchor);
}

static float limb_length(const kp_puppet *puppet, int first) {
  return kp_length(rest_span(puppet, first)) + kp_length(rest_span(puppet, first + 1));
}

static bool hangs_from(const kp_puppet *puppet, int part, int parent) {
  return puppet->rig->links[puppet->parts[part]].parent == puppet->parts[parent];
}

static bool is_limb(const kp_puppet *puppet, int first, int trunk) {
  return hangs_from(puppet, first, trunk) && hangs_from(puppet, first + 1, first) &&
         hangs_from(puppet, first + 2, first + 1) &&
         part_of(puppet, first + 1)->joint == KP_JOINT_HINGE &&
         kp_length(rest_span(puppet, first)) > 1e-4F &&
         kp_length(rest_span(puppet, first + 1)) > 1e-4F;
}

bool kp_puppet_make(const kp_rig *rig, kp_puppet *puppet) {
  *puppet = (kp_puppet){.rig = rig};
  for (int i = 0; i < KP_HUMANOID_PARTS; i++) {
    puppet->parts[i] = kp_rig_find_part(rig, kp_humanoid_part_name(i));
    if (puppet->parts[i] < 0) return false;
  }
  for (int side = 0; side < 2; side++) {
    if (!is_limb(puppet, ARMS[side], KP_CHEST) || !is_limb(puppet, LEGS[side], KP_PELVIS))
      return false;
  }
  float ankle_height = kp_max(part_of(puppet, KP_LEFT_FOOT)->anchor.y, 0);
  puppet->leg_length = limb_length(puppet, KP_LEFT_THIGH) + ankle_height;
  return puppet->parts[KP_PELVIS] == 0 && hangs_from(puppet, KP_CHEST, KP_PELVIS) &&
         hangs_from(puppet, KP_HEAD, KP_CHEST);
}

static kp_quat turn_about(kp_vec3 axis, float degrees) {
  return degrees == 0 ? KP_IDENTITY : kp_quat_axis_angle(axis, kp_radians(degrees));
}

static kp_quat turn_of(kp_attitude attitude) {
  kp_quat tilt = kp_quat_multiply(turn_about(KP_RIGHT, -attitude.pitch),
                                  turn_about(KP_FORWARD, -attitude.roll));
  return kp_quat_multiply(turn_about(KP_UP, attitude.yaw), tilt);
}

// Where a point that is fixed to a part has gone.
static kp_vec3 carried(const kp_puppet *puppet, int part, kp_vec3 point) {
  kp_vec3 lever = kp_subtract(point, part_of(puppet, part)->anchor);
  return kp_add(puppet->anchors[part], kp_rotate(puppet->turns[part], lever));
}

static void hang(kp_puppet *puppet, int part, int parent, kp_quat turn) {
  puppet->anchors[part] = carried(puppet, parent, part_of(puppet, part)->anchor);
  puppet->turns[part] = kp_quat_multiply(puppet->turns[parent], turn);
}

static float bottom_of(const kp_puppet *puppet, int part) {
  const kp_part *capsule = part_of(puppet, part);
  return kp_min(carried(puppet, part, capsule->point0).y,
                carried(puppet, part, capsule->point1).y) -
         capsule->radius;
}

// Tips a part about its joint until its far end is out of the ground. `bias` picks the way for one
// that points straight down.
static void prop_up(kp_puppet *puppet, int part, kp_vec3 bias) {
  const kp_part *capsule = part_of(puppet, part);
  kp_vec3 lever = kp_subtract(carried(puppet, part, capsule->point1), puppet->anchors[part]);
  float length = kp_length(lever);
  float needed = capsule->radius - puppet->anchors[part].y;
  if (lever.y >= needed) return;
  float rise = kp_clamp(needed, -length, 0.9F * length);
  kp_vec3 heading = kp_add_scaled(kp_level(lever), bias, needed - lever.y);
  kp_vec3 raised = kp_scale(kp_unit_or(heading, KP_FORWARD), sqrtf(length * length - rise * rise));
  raised.y = rise;
  puppet->turns[part] = kp_quat_multiply(kp_quat_between(lever, raised), puppet->turns[part]);
}

static void aim(kp_puppet *puppet, int part, kp_vec3 rest_hinge, kp_vec3 along, kp_vec3 hinge) {
  kp_quat rest = kp_quat_look(rest_span(puppet, part), rest_hinge);
  puppet->turns[part] = kp_quat_multiply(kp_quat_look(along, hinge), kp_quat_inverse(rest));
}

// Two-bone inverse kinematics, by the law of cosines. `hinge` is the hinge's axis when the limb
// points down and ahead of its trunk; it is carried from there the short way, and then twisted.
static void reach_for(kp_puppet *puppet, int first, int trunk, kp_vec3 target, kp_vec3 hinge,
                      float twist) {
  hang(puppet, first, trunk, KP_IDENTITY);
  float upper = kp_length(rest_span(puppet, first));
  float lower = kp_length(rest_span(puppet, first + 1));
  kp_vec3 way = kp_subtract(target, puppet->anchors[first]);
  float least = kp_max(0.35F * (upper + lower), 1.01F * fabsf(upper - lower));
  float distance = kp_clamp(kp_length(way), least, 0.999F * (upper + lower));
  kp_vec3 along = kp_unit_or(way, kp_negate(KP_UP));
  kp_vec3 neutral = kp_rotate(puppet->turns[trunk], (kp_vec3){0, -1, -0.7F});
  hinge = kp_rotate(kp_quat_between(neutral, along), kp_rotate(puppet->turns[trunk], hinge));
  hinge = kp_rotate(turn_about(along, twist), hinge);

  float advance = (distance * distance + upper * upper - lower * lower) / (2 * distance);
  float offset = sqrtf(kp_max(upper * upper - advance * advance, 0));
  kp_vec3 middle = kp_add_scaled(kp_scale(along, advance), kp_cross(along, hinge), offset);
  kp_vec3 rest_hinge = part_of(puppet, first + 1)->axis;
  aim(puppet, first, rest_hinge, middle, hinge);
  hang(puppet, first + 1, first, KP_IDENTITY);
  aim(puppet, first + 1, rest_hinge, kp_subtract(kp_scale(along, distance), middle), hinge);
  hang(puppet, first + 2, first + 1, KP_IDENTITY);
}

static kp_vec3 offset_of(kp_reach reach, int side, float length) {
  return kp_scale((kp_vec3){OUTWARD[side] * reach.out, reach.up, -reach.ahead}, length);
}

static void pose_arm(kp_puppet *puppet, int side, kp_reach reach) {
  int first = ARMS[side];
  kp_vec3 shoulder = carried(puppet, KP_CHEST, part_of(puppet, first)->anchor);
  kp_vec3 wrist = kp_add(shoulder, offset_of(reach, side, limb_length(puppet, first)));
  wrist.y = kp_max(wrist.y, part_of(puppet, first + 1)->radius);
  reach_for(puppet, first, KP_CHEST, wrist, KP_RIGHT, -OUTWARD[side] * reach.flare);
  prop_up(puppet, first + 2, (kp_vec3){OUTWARD[side], 0, -1});
}

static void pose_leg(kp_puppet *puppet, int side, kp_reach reach) {
  int first = LEGS[side];
  int foot = first + 2;
  kp_quat turn = turn_of((kp_attitude){reach.pitch, -OUTWARD[side] * reach.flare, 0});
  puppet->anchors[foot] = KP_ZERO;
  puppet->turns[foot] = turn;
  kp_vec3 ankle = offset_of(reach, side, puppet->leg_length);
  ankle.x += part_of(puppet, first)->anchor.x;
  ankle.y += kp_max(-bottom_of(puppet, foot), part_of(puppet, first + 1)->radius);
  reach_for(puppet, first, KP_PELVIS, ankle, kp_negate(KP_RIGHT), OUTWARD[side] * reach.flare);
  puppet->turns[foot] = turn;
}

// A knee that would be underground lifts the hips, which bends it again, so this takes a few goes.
static void pose_lower_body(kp_puppet *puppet, const kp_posture *posture) {
  kp_vec3 rest_hips = kp_lerp(part_of(puppet, KP_LEFT_THIGH)->anchor,
                              part_of(puppet, KP_RIGHT_THIGH)->anchor, 0.5F);
  kp_vec3 hips = {posture->right, posture->up, -posture->ahead};
  puppet->turns[KP_PELVIS] = turn_of(posture->pelvis);
  puppet->anchors[KP_PELVIS] = KP_ZERO;
  kp_vec3 *pelvis = &puppet->anchors[KP_PELVIS];
  *pelvis = kp_subtract(kp_scale(hips, puppet->leg_length), carried(puppet, KP_PELVIS, rest_hips));
  float sunk = kp_max(-bottom_of(puppet, KP_PELVIS), 0);
  for (int attempt = 0; attempt < 4 && (attempt == 0 || sunk > 0); attempt++) {
    pelvis->y += sunk;
    for (int side = 0; side < 2; side++) pose_leg(puppet, side, posture->feet[side]);
    sunk = -kp_min(bottom_of(puppet, KP_LEFT_THIGH), bottom_of(puppet, KP_RIGHT_THIGH));
  }
}

void kp_puppet_pose(kp_puppet *puppet, const kp_posture *posture) {
  pose_lower_body(puppet, posture);
  hang(puppet, KP_CHEST, KP_PELVIS, turn_of(posture->chest));
  prop_up(puppet, KP_CHEST, KP_ZERO);
  hang(puppet, KP_HEAD, KP_CHEST, turn_of(posture->head));
  prop_up(puppet, KP_HEAD, KP_ZERO);
  for (int side = 0; side < 2; side++) pose_arm(puppet, side, posture->hands[side]);
}
