#include "base/error.h"
#include "character/characters.h"

kp_status kp_world_add_character(kp_world *world, const kp_character_definition *definition,
                                 kp_character *character, kp_error *error) {
  int index = 0;
  KP_TRY(kp_characters_add(world, definition, &index, error));
  *character = kp_characters_handle(world, index);
  return KP_OK;
}

kp_status kp_character_destroy(kp_world *world, kp_character character, kp_error *error) {
  int index = 0;
  KP_TRY(kp_characters_resolve(world, character, &index, error));
  kp_characters_remove(world, index);
  return KP_OK;
}

kp_status kp_character_teleport(kp_world *world, kp_character character, kp_vec3 position,
                                kp_error *error) {
  int index = 0;
  KP_TRY(kp_characters_resolve(world, character, &index, error));
  KP_TRY(kp_check_vector("position", position, error));
  kp_characters_teleport(world, index, position);
  return KP_OK;
}
