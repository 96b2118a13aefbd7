// What entered and left the triggers during the last step.
//
// A trigger notices every body that is neither static nor a trigger, if their layers collide. A
// character counts once, however many bones it has. Every enter gets its exit, also when either
// side is destroyed or disabled, and a body that crosses a trigger within one tick gets both.
#ifndef KIPUP_COLLISION_TRIGGERS_H
#define KIPUP_COLLISION_TRIGGERS_H

#include <stdbool.h>

#include "kipup/base/export.h"
#include "kipup/base/handles.h"

// The visitor is either a body or a character, and the other is zero. In an exit, any of the
// handles may be dead by now.
typedef struct kp_trigger_event {
  kp_body trigger;
  kp_body body;
  kp_character character;
  bool entered;
} kp_trigger_event;

// The array lasts until the next step.
KP_API const kp_trigger_event *kp_world_trigger_events(const kp_world *world, int *count);

// Who was in a trigger after the last step, each as its enter event. Writes up to `capacity` of
// them, and returns how many there are.
KP_API int kp_trigger_visitors(const kp_world *world, kp_body trigger, kp_trigger_event *visitors,
                               int capacity);

#endif
