#include "ragdoll/get_up/start.h"

#include "ragdoll/get_up/walls.h"

// The first half of the motion is searched in this many steps. After that the body is over its
// feet.
enum { STARTS = 10 };

// To clear a wall it may swivel by up to this many steps of this many radians each way.
enum { SWIVELS = 3 };
#define SWIVEL 0.4F

typedef struct survey {
  kp_world *world;
  const kp_ragdoll_record *ragdoll;
  kp_quat tilt;
  kp_vec3 pelvis, room;
  kp_transform poses[STARTS][KP_MAX_PARTS];
} survey;

// The turn about the vertical that best lays a pose over the body: a weighted Procrustes fit.
static kp_start match_pose(const kp_ragdoll_record *ragdoll, const kp_vec3 *lying,
                           const kp_transform *posed) {
  float cosine = 0;
  float sine = 0;
  float error = 0;
  for (int i = 1; i < ragdoll->part_count; i++) {
    kp_vec3 lever = kp_subtract(posed[i].position, posed[0].position);
    float weight = ragdoll->rig->parts[i].mass / ragdoll->rig->mass;
    cosine += weight * kp_dot(kp_level(lever), lying[i]);
    sine += weight * kp_cross(lever, lying[i]).y;
    error += weight *
             (kp_length_squared(lever) + kp_length_squared(lying[i]) - 2 * lever.y * lying[i].y);
  }
  kp_vec3 forward = kp_unit_or((kp_vec3){-sine, 0, -cosine}, KP_FORWARD);
  return (kp_start){0, kp_heading(forward), error - 2 * sqrtf(sine * sine + cosine * cosine)};
}

// The parts of one pose that have a wall between them and the pelvis, which is on its way to the
// room.
static int count_walled(const survey *around, int pose, kp_quat heading, float arrived) {
  const kp_transform *parts = around->poses[pose];
  kp_quat turn = kp_quat_multiply(around->tilt, heading);
  kp_vec3 there = kp_add(around->room, kp_rotate(turn, parts[0].position));
  kp_vec3 pelvis = kp_add_scaled(there, kp_level(kp_subtract(around->pelvis, there)), 1 - arrived);
  int count = 0;
  for (int i = 1; i < around->ragdoll->part_count; i++) {
    kp_vec3 way = kp_rotate(turn, kp_subtract(parts[i].position, parts[0].position));
    count += kp_find_wall(around->world, pelvis, way).body.id != 0;
  }
  return count;
}

static int count_crossings(const survey *around, int first, kp_quat heading) {
  int count = 0;
  for (int pose = first; pose < STARTS; pose += 2) {
    count += count_walled(around, pose, heading, kp_ease((float)(pose - first) / (0.8F * STARTS)));
  }
  return count;
}

// Tries later starts, which are more gathered, and small turns, the least change first.
static int avoid_walls(const survey *around, int first, kp_quat *heading) {
  kp_quat matched = *heading;
  int fewest = count_crossings(around, first, matched);
  int best = first;
  for (int change = 1; change <= 2 * SWIVELS && fewest > 0; change++) {
    for (int swivel = -SWIVELS; swivel <= SWIVELS; swivel++) {
      int pose = first + 2 * (change - abs(swivel));
      if (pose < first || pose >= STARTS) continue;
      kp_quat turned = kp_quat_multiply(kp_quat_axis_angle(KP_UP, SWIVEL * (float)swivel), matched);
      int crossings = count_crossings(around, pose, turned);
      if (crossings >= fewest) continue;
      fewest = crossings;
      best = pose;
      *heading = turned;
    }
  }
  return best;
}

static float time_of(const kp_clip *motion, int pose) {
  return motion->definition.duration * 0.5F * (float)pose / STARTS;
}

// A body that is slumped against a wall need not lie down first.
static kp_start search_motion(survey *around, const kp_clip *motion, const kp_vec3 *lying) {
  const kp_ragdoll_record *ragdoll = around->ragdoll;
  kp_start best = {0, KP_IDENTITY, FLT_MAX};
  int first = 0;
  for (int pose = 0; pose < STARTS; pose++) {
    kp_rig_sample_parts(ragdoll->rig, ragdoll->scale, motion, time_of(motion, pose),
                        around->poses[pose]);
    kp_start found = match_pose(ragdoll, lying, around->poses[pose]);
    // A later start has to be clearly better, since it cuts the motion short.
    if (found.error >= 0.7F * best.error) continue;
    best = found;
    first = pose;
  }
  best.time = time_of(motion, avoid_walls(around, first, &best.heading));
  return best;
}

kp_start kp_choose_start(kp_world *world, const kp_ragdoll_record *ragdoll,
                         const kp_stand_up *plan) {
  survey around = {world, ragdoll, kp_quat_between(KP_UP, plan->room.normal),
                   kp_part_body(world, ragdoll, 0)->transform.position,
                   .room = plan->room.position};
  kp_vec3 lying[KP_MAX_PARTS] = {0};
  kp_transform rest[KP_MAX_PARTS] = {0};
  for (int i = 0; i < ragdoll->part_count; i++) {
    kp_vec3 lever = kp_subtract(kp_part_body(world, ragdoll, i)->transform.position, around.pelvis);
    lying[i] = kp_unrotate(around.tilt, lever);
    rest[i].position = kp_lerp(ragdoll->rig->parts[i].point0, ragdoll->rig->parts[i].point1, 0.5F);
  }
  return plan->motion ? search_motion(&around, plan->motion, lying)
                      : match_pose(ragdoll, lying, rest);
}
