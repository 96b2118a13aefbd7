// Heading for a point while keeping out of other characters' way.
#ifndef KIPUP_CHARACTER_STEERING_H
#define KIPUP_CHARACTER_STEERING_H

#include "kipup/character/character.h"
#include "kipup/nav/space.h"

typedef struct kp_steering {
  kp_vec3 target; // Only a flying character minds its height.
  float speed;
  float beyond;    // The rest of its way, past the target. In a jam, the shorter way goes first.
  float turn_rate; // Radians a second at which it comes to face the way it goes; 0 for never.
  int hold;        // For how many more ticks it goes on so by itself, unless it is steered again.
  bool avoid;      // Whether it steps round other characters.
  kp_character ignore; // One that it need not avoid, or none.
  kp_space *space;     // If not NULL, it steps aside only to where this has room for it.
} kp_steering;

typedef struct kp_steered {
  kp_vec3 velocity;
  float distance; // To the target, before the move.
  bool swerved;   // Whether somebody made it change its course or its speed.
  bool gave_way;  // Whether it is waiting or backing off for somebody who has the right of way.
} kp_steered;

// Sets the character's move for the coming tick, as kp_character_move does. The move never
// overshoots the target. Two characters that meet head-on each keep to their right, and a group
// that stands in the way is gone round. `swerved` and `gave_way` also tell of the ticks for which
// the last call was held.
KP_API kp_status kp_character_steer(kp_world *world, kp_character character,
                                    const kp_steering *steering, kp_steered *steered,
                                    kp_error *error);

#endif
