#include "anim/gait.h"

// A change of speed shows in the legs with this time constant.
#define RESPONSE_SECONDS 0.08F
#define CROUCH_SECONDS 0.15F

static float walk_share(const kp_gaits *gaits, float speed) {
  return kp_min(speed / (0.7F * gaits->walk.speed), 1);
}

static float run_share(const kp_gaits *gaits, float speed) {
  float start = 1.3F * gaits->walk.speed;
  float end = kp_max(0.8F * gaits->run.speed, 1.2F * start);
  return kp_clamp((speed - start) / (end - start), 0, 1);
}

static float wrapped(float value, float period) {
  return value >= 0 && value < period ? value : value - floorf(value / period) * period;
}

kp_gait kp_gait_advanced(const kp_gaits *gaits, kp_gait gait, float speed, float crouch,
                         float seconds) {
  if (gaits->crouch && gait.crouch != crouch) {
    gait.crouch +=
        kp_clamp(crouch - gait.crouch, -seconds / CROUCH_SECONDS, seconds / CROUCH_SECONDS);
  }
  if (gaits->idle && gaits->idle->definition.duration > 0) {
    gait.idle_time = wrapped(gait.idle_time + seconds, gaits->idle->definition.duration);
  }
  if (!gaits->walk.clip || (speed == 0 && gait.speed == 0)) return gait;
  gait.speed += (speed - gait.speed) * seconds / (seconds + RESPONSE_SECONDS);
  float pace = fabsf(gait.speed);
  if (pace < 1e-3F) return (kp_gait){0, gait.phase, gait.idle_time, gait.crouch};
  // A slow walk is mostly the idle pose, so its steps are shorter by as much.
  float stride = gaits->walk.stride * kp_max(walk_share(gaits, pace), 0.4F);
  stride += (gaits->run.stride - stride) * run_share(gaits, pace);
  if (gaits->crouch_walk.clip) stride += (gaits->crouch_walk.stride - stride) * gait.crouch;
  gait.phase = wrapped(gait.phase + gait.speed * seconds / stride, 1);
  return gait;
}

static void blend_cycle(const kp_cycle *cycle, float phase, float share, kp_transform *pose) {
  if (share == 0) return;
  const kp_clip_definition *clip = &cycle->clip->definition;
  kp_transform sampled[KP_MAX_BONES];
  kp_clip_sample(cycle->clip, phase * clip->duration, sampled);
  for (int i = 0; i < clip->skeleton->bone_count; i++) {
    if (clip->skeleton->bones[i].parent >= 0) continue;
    sampled[i].position = kp_add_scaled(sampled[i].position, cycle->drift, -phase);
  }
  kp_pose_blend(clip->skeleton, pose, sampled, share, NULL);
}

static void blend_crouch(const kp_gaits *gaits, kp_gait gait, kp_transform *pose) {
  kp_transform crouched[KP_MAX_BONES];
  kp_clip_sample(gaits->crouch,
                 wrapped(gait.idle_time, kp_max(gaits->crouch->definition.duration, 0.01F)),
                 crouched);
  const kp_cycle *cycle = &gaits->crouch_walk;
  if (cycle->clip)
    blend_cycle(cycle, gait.phase, kp_min(2 * fabsf(gait.speed) / cycle->speed, 1), crouched);
  kp_pose_blend(gaits->skeleton, pose, crouched, gait.crouch, NULL);
}

void kp_gait_sample(const kp_gaits *gaits, kp_gait gait, kp_transform *pose) {
  float pace = fabsf(gait.speed);
  bool moves = pace > 0 && gaits->walk.clip;
  float walking = moves ? walk_share(gaits, pace) : 0;
  float running = moves ? run_share(gaits, pace) : 0;
  if (gaits->idle && walking < 1) {
    kp_clip_sample(gaits->idle, gait.idle_time, pose);
  } else {
    kp_pose_rest(gaits->skeleton, pose);
  }
  if (running < 1) blend_cycle(&gaits->walk, gait.phase, walking, pose);
  blend_cycle(&gaits->run, gait.phase, running, pose);
  if (gaits->crouch && gait.crouch > 0) blend_crouch(gaits, gait, pose);
}
