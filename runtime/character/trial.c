#include "kipup/character/trial.h"

#include "base/error.h"
#include "character/characters.h"
#include "character/footing.h"
#include "character/slide.h"
#include "character/walk.h"

// A body that gains less than this share of a stride has stopped.
#define LEAST_PROGRESS 0.02F

// Strides for which the surroundings are gathered at once.
#define STRIDES_A_GATHER 6

static kp_status check_trial(const kp_world *world, const kp_trial *trial, kp_error *error) {
  int index = 0;
  KP_TRY(kp_check_body_profile(&trial->profile, error));
  KP_TRY(kp_check_vector("from", trial->from, error));
  KP_TRY(kp_check_vector("to", trial->to, error));
  if (trial->ignore.id) KP_TRY(kp_characters_resolve(world, trial->ignore, &index, error));
  return kp_check_range("the distance", kp_distance(trial->from, trial->to), 0,
                        KP_MAX_TRIAL_RADII * trial->profile.radius, error);
}

static kp_vec3 way_to(const kp_mover *mover, const kp_trial *trial, kp_vec3 point) {
  kp_vec3 way = kp_subtract(kp_subtract(point, mover->origin), mover->feet);
  return trial->flying ? way : kp_level(way);
}

static bool has_strayed(const kp_mover *mover, const kp_trial *trial, kp_vec3 line) {
  return kp_length(kp_cross(way_to(mover, trial, trial->to), line)) > mover->radius / 4;
}

// Paths give heights roughly, so the feet may start a little above or below the ground.
static float height_allowance(const kp_mover *mover) { return mover->step + mover->radius; }

static kp_trial_outcome travel(kp_mover *mover, const kp_trial *trial, kp_touch *ground) {
  kp_vec3 line = kp_unit_or(way_to(mover, trial, trial->to), KP_ZERO);
  float near_enough = 2 * mover->skin + 10 * KP_MOVER_TOLERANCE;
  float left = kp_length(way_to(mover, trial, trial->to));
  for (int count = 0; left > KP_MOVER_TOLERANCE; count++) {
    float length = kp_min(left, kp_mover_stride_length(mover));
    kp_vec3 wish = kp_scale(way_to(mover, trial, trial->to), length / left);
    if (count % STRIDES_A_GATHER == 0) {
      kp_mover_recenter(mover);
      kp_mover_expect(mover, kp_scale(wish, kp_min(left / length, STRIDES_A_GATHER)));
    }
    mover->bump_count = 0;
    if (trial->flying) {
      kp_mover_slide(mover, wish, false);
    } else if (!kp_mover_walk(mover, wish, ground)) {
      return KP_TRIAL_NO_GROUND;
    }
    float before = left;
    left = kp_length(way_to(mover, trial, trial->to));
    if (left <= near_enough) break;
    bool stalled = before - left < LEAST_PROGRESS * length;
    if (stalled || (mover->bump_count && has_strayed(mover, trial, line))) return KP_TRIAL_BLOCKED;
  }
  float rise = trial->to.y - mover->origin.y - mover->feet.y;
  return fabsf(rise) > height_allowance(mover) ? KP_TRIAL_OTHER_FLOOR : KP_TRIAL_ARRIVED;
}

static int layer_of(const kp_world *world, kp_character character) {
  if (!character.id) return KP_LAYER_CHARACTER;
  return kp_body_at(world, kp_characters_at(world, kp_id_index(character.id))->body)->layer;
}

kp_status kp_world_try_move(kp_world *world, const kp_trial *trial, kp_trial_result *result,
                            kp_error *error) {
  KP_TRY(check_trial(world, trial, error));
  const kp_profile *profile = &trial->profile;
  kp_mover mover;
  kp_mover_start(&mover, world, profile, kp_least_up_of(profile), profile->height);
  kp_mover_filter(&mover.filter, world, layer_of(world, trial->ignore), &trial->ignore);
  mover.origin = trial->from;
  if (!trial->characters) mover.filter.kinds &= ~(KP_CHARACTER_CAPSULES | KP_RAGDOLL_BONES);
  kp_mover_recover(&mover);
  kp_touch ground;
  kp_descent descent = {height_allowance(&mover), mover.radius / 4, KP_NO_FLOOR};
  bool starts = trial->flying || kp_mover_settle(&mover, descent, &ground);
  *result =
      (kp_trial_result){.outcome = starts ? travel(&mover, trial, &ground) : KP_TRIAL_NO_GROUND};
  result->position = kp_add(mover.origin, mover.feet);
  if (result->outcome == KP_TRIAL_BLOCKED && mover.bump_count) {
    result->obstacle = kp_body_handle(world, mover.bumps[0].slot);
    result->normal = mover.bumps[0].normal;
  }
  return KP_OK;
}
