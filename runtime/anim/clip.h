// The inside of a clip.
#ifndef KP_ANIM_CLIP_H
#define KP_ANIM_CLIP_H

#include "anim/skeleton.h"
#include "kipup/anim/clip.h"

struct kp_clip {
  atomic_int references;
  kp_clip_definition definition; // All that it points to follows in the same block.
  uint64_t hash;                 // Of the keys.
};

// KP_MISUSE unless the clip has this skeleton's bones.
kp_status kp_clip_check_skeleton(const kp_clip *clip, const kp_skeleton *skeleton, kp_error *error);

// The model transform of one bone, without sampling those that it does not hang from.
kp_transform kp_clip_locate(const kp_clip *clip, float time, int bone);

#endif
