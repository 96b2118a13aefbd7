#include "ragdoll/get_up/rise.h"

#include "ragdoll/get_up/walls.h"

// The motion gives way to the idle over its last seconds.
#define HAND_OVER_SECONDS 0.25F

// Times are counted in ticks, so a span of whole ticks may fall short by a rounding error.
#define TIME_ALLOWANCE 1e-5F

static float share_of(float time, float span) {
  return time + TIME_ALLOWANCE >= span ? 1 : time / span;
}

float kp_rise_blend(const kp_rise *rise, float time) { return share_of(time, rise->blend); }

float kp_rise_weight(const kp_rise *rise, float time) {
  float hand_over = kp_min(HAND_OVER_SECONDS, rise->duration - rise->crawl);
  return kp_ease(share_of(rise->duration - time, hand_over));
}

void kp_rise_apply(const kp_rise *rise, float time, kp_transform *local) {
  if (!rise->motion) return;
  kp_transform sampled[KP_MAX_BONES];
  kp_clip_sample(rise->motion, rise->from + kp_max(time - rise->crawl, 0) * rise->speed, sampled);
  float weight = kp_rise_weight(rise, time);
  kp_pose_blend(rise->motion->definition.skeleton, local, sampled, weight, NULL);
}

// The body settles onto the ground as it blends, and is over its feet before it puts weight on
// them.
kp_transform kp_rise_frame(const kp_rise *rise, float time) {
  float rising = rise->duration - rise->crawl;
  float height = kp_dot(rise->gap, rise->normal);
  kp_vec3 along = kp_add_scaled(rise->gap, rise->normal, -height);
  float settled = kp_ease(share_of(time, kp_max(rise->blend, rise->crawl)));
  float arrived = kp_ease(share_of(time, kp_max(rise->blend, rise->crawl + 0.4F * rising)));
  float upright = kp_ease(share_of(time - rise->crawl - 0.35F * rising, 0.6F * rising));
  kp_vec3 place = kp_add_scaled(kp_scale(along, 1 - arrived), rise->normal, height * (1 - settled));
  return (kp_transform){kp_add_scaled(place, rise->shift, kp_rise_weight(rise, time)),
                        kp_quat_mix(kp_quat_between(KP_UP, rise->normal), KP_IDENTITY, upright)};
}

void kp_rise_advance(kp_world *world, kp_ragdoll_record *ragdoll) {
  kp_rise *rise = &ragdoll->rise;
  rise->ticks++;
  if (share_of(kp_rise_time(world, rise), rise->duration) < 1) {
    kp_dodge_walls(world, ragdoll);
    return;
  }
  kp_rise_end(rise);
  kp_characters_set_mode(world, ragdoll->character, KP_CHARACTER_STANDING);
}

void kp_rise_end(kp_rise *rise) {
  kp_clip_release(rise->motion);
  *rise = (kp_rise){0};
}
