// The motions that every humanoid has without any asset.
#ifndef KP_RAGDOLL_HUMANOID_MOTIONS_H
#define KP_RAGDOLL_HUMANOID_MOTIONS_H

#include "ragdoll/humanoid/posture.h"

#define KP_MAX_MOTION_FRAMES 48

typedef struct kp_choreography {
  kp_posture (*posture_at)(float time);
  float duration;
  int frames; // Evenly spaced, from the start to the end.
  const kp_clip_event *events;
  int event_count;
} kp_choreography;

kp_choreography kp_choreography_of(kp_rig_motion motion);

// If the rig is a humanoid, makes a clip for each motion that it lacks.
kp_status kp_humanoid_add_motions(kp_rig *rig, kp_error *error);

#endif
