// The records of a world's characters, for this layer and those above it.
#ifndef KP_CHARACTER_CHARACTERS_H
#define KP_CHARACTER_CHARACTERS_H

#include "base/context.h"
#include "base/slots.h"
#include "kipup/character/character.h"

// Read it freely. Change it through the functions below, which keep the capsule in step.
typedef struct kp_character_record {
  kp_character_state state;
  kp_character_input input; // For the coming tick.
  kp_profile profile;
  double walked; // Level metres on its own legs, for a walk cycle.
  float mass;    // Never 0.
  float strength;
  bool flying;
  kp_character_mode mode;
  int body; // The capsule's slot.
} kp_character_record;

typedef struct kp_characters {
  kp_slots slots;
  kp_character_record *records; // By slot. Adding a character may move them.
  kp_landing *landings;
  struct kp_obstacle *obstacles; // Scratch memory of the move in progress.
} kp_characters;

static inline kp_character_record *kp_characters_at(const kp_world *world, int index) {
  return &world->characters->records[index];
}

static inline kp_character kp_characters_handle(const kp_world *world, int index) {
  return (kp_character){kp_slots_id(&world->characters->slots, index)};
}

static inline kp_status kp_characters_resolve(const kp_world *world, kp_character character,
                                              int *index, kp_error *error) {
  return kp_slots_resolve(&world->characters->slots, character.id, index, error);
}

// Checks the definition, and adds a standing character with its capsule but no ragdoll.
kp_status kp_characters_add(kp_world *world, const kp_character_definition *definition, int *index,
                            kp_error *error);
void kp_characters_remove(kp_world *world, int index);

// Going limp switches the capsule and the mover off. Leaving that mode switches them on, at rest
// and at full height, where the character was last placed. Allocates nothing.
void kp_characters_set_mode(kp_world *world, int index, kp_character_mode mode);

// Sets where a character is, with no sweep. `forward` is level and of unit length. It is cheap
// while the character is limp; otherwise it also looks for the ground.
void kp_characters_place(kp_world *world, int index, kp_vec3 position, kp_vec3 forward,
                         kp_vec3 velocity);

// Whether a body of this character's full size would be clear of all that blocks its moves, if its
// feet were at `position`. If not, `obstacle` gets the slot of a body that is in the way.
bool kp_characters_fits(kp_world *world, int index, kp_vec3 position, int *obstacle);

// Whether a sphere could move in a straight line without meeting what blocks this character.
bool kp_characters_way_is_clear(kp_world *world, int index, kp_vec3 from, kp_vec3 to, float radius);

#endif
