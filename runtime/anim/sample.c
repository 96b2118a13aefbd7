#include "anim/clip.h"

typedef struct key_span {
  int before, after;
  float fraction;
} key_span;

// Both kinds of key start with their time.
static float time_of(const void *keys, size_t key_size, int index) {
  return *(const float *)((const char *)keys + (size_t)index * key_size);
}

static key_span find_span(const void *keys, size_t key_size, int count, float time) {
  key_span span = {0, count - 1, 0};
  if (time >= time_of(keys, key_size, span.after)) return (key_span){span.after, span.after, 0};
  if (!(time >= time_of(keys, key_size, 0))) return (key_span){0, 0, 0};
  while (span.after - span.before > 1) {
    int middle = (span.before + span.after) / 2;
    *(time_of(keys, key_size, middle) <= time ? &span.before : &span.after) = middle;
  }
  float start = time_of(keys, key_size, span.before);
  span.fraction = (time - start) / (time_of(keys, key_size, span.after) - start);
  return span;
}

static void sample_track(const kp_track *track, float time, kp_transform *local) {
  if (track->position_count > 0) {
    const kp_position_key *keys = track->positions;
    key_span span = find_span(keys, sizeof *keys, track->position_count, time);
    local->position = kp_lerp(keys[span.before].position, keys[span.after].position, span.fraction);
  }
  if (track->rotation_count > 0) {
    const kp_rotation_key *keys = track->rotations;
    key_span span = find_span(keys, sizeof *keys, track->rotation_count, time);
    local->rotation =
        kp_quat_mix(keys[span.before].rotation, keys[span.after].rotation, span.fraction);
  }
}

void kp_clip_sample(const kp_clip *clip, float time, kp_transform *pose) {
  const kp_clip_definition *definition = &clip->definition;
  kp_pose_rest(definition->skeleton, pose);
  for (int i = 0; i < definition->track_count; i++) {
    sample_track(&definition->tracks[i], time, &pose[definition->tracks[i].bone]);
  }
}

kp_transform kp_clip_locate(const kp_clip *clip, float time, int bone) {
  const kp_clip_definition *definition = &clip->definition;
  const kp_bone *bones = definition->skeleton->bones;
  kp_transform located = {KP_ZERO, KP_IDENTITY};
  for (; bone >= 0; bone = bones[bone].parent) {
    kp_transform local = bones[bone].rest;
    for (int i = 0; i < definition->track_count; i++) {
      if (definition->tracks[i].bone == bone) sample_track(&definition->tracks[i], time, &local);
    }
    located = kp_transform_compose(local, located);
  }
  return located;
}
