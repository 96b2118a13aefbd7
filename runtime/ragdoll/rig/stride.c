// How far a walk or a run goes in one loop, so that feet do not slide at any speed.
#include "ragdoll/rig/rig.h"

enum { SAMPLES = 24 };

typedef struct footfall {
  float height; // Of the lowest part.
  float travel; // Of that part, backwards, until the next sample.
} footfall;

static footfall lowest_footfall(const kp_rig *rig, const kp_transform *now,
                                const kp_transform *next) {
  footfall lowest = {FLT_MAX, 0};
  for (int i = 0; i < rig->definition.part_count; i++) {
    float height = kp_max(kp_part_bottom(rig, 1, i, now[i]), kp_part_bottom(rig, 1, i, next[i]));
    if (height < lowest.height) lowest = (footfall){height, next[i].position.z - now[i].position.z};
  }
  return lowest;
}

// A clip that stays on the spot pushes the ground back with whatever touches it.
static float stride_on_the_spot(const kp_rig *rig, const kp_clip *clip) {
  kp_transform parts[2][KP_MAX_PARTS];
  footfall footfalls[SAMPLES];
  float ground = FLT_MAX;
  kp_rig_sample_parts(rig, 1, clip, 0, parts[0]);
  for (int i = 0; i < SAMPLES; i++) {
    float time = clip->definition.duration * (float)(i + 1) / SAMPLES;
    kp_rig_sample_parts(rig, 1, clip, time, parts[(i + 1) % 2]);
    footfalls[i] = lowest_footfall(rig, parts[i % 2], parts[(i + 1) % 2]);
    ground = kp_min(ground, footfalls[i].height);
  }
  float travel = 0;
  int touches = 0;
  for (int i = 0; i < SAMPLES; i++) {
    if (footfalls[i].height > ground + 0.015F * rig->height || footfalls[i].travel <= 0) continue;
    travel += footfalls[i].travel;
    touches++;
  }
  return touches > 0 ? travel * SAMPLES / (float)touches : 0;
}

static kp_cycle measure_cycle(const kp_rig *rig, const kp_clip *clip) {
  if (!clip) return (kp_cycle){0};
  float duration = clip->definition.duration;
  int pelvis = rig->links[0].bone;
  kp_vec3 drift = kp_level(kp_subtract(kp_clip_locate(clip, duration, pelvis).position,
                                       kp_clip_locate(clip, 0, pelvis).position));
  float size = kp_max(rig->height, 0.01F);
  float stride = kp_length(drift);
  if (stride < 0.1F * size) stride = stride_on_the_spot(rig, clip);
  if (stride < 0.1F * size) stride = 0.75F * size;
  return (kp_cycle){clip, stride, stride / kp_max(duration, 0.05F), drift};
}

kp_gaits kp_rig_measure_gaits(const kp_rig *rig) {
  const kp_clip *const *motions = rig->definition.motions;
  kp_cycle walk = measure_cycle(rig, motions[KP_MOTION_WALK]);
  kp_cycle run = measure_cycle(rig, motions[KP_MOTION_RUN]);
  return (kp_gaits){rig->definition.skeleton,  motions[KP_MOTION_IDLE],
                    walk.clip ? walk : run,    run.clip ? run : walk,
                    motions[KP_MOTION_CROUCH], measure_cycle(rig, motions[KP_MOTION_CROUCH_WALK])};
}
