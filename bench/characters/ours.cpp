#include <random>

#include "kipup/character/character.h"
#include "kipup/collision/body.h"
#include "kipup/collision/layers.h"
#include "kipup/collision/query.h"
#include "kipup/world/world.h"
#include "measure.h"
#include "scene.h"

static kp_world *make_world(const Level &level) {
  kp_world *world = nullptr;
  kp_world_definition definition = kp_world_defaults();
  kp_mesh_definition mesh = {level.vertices.data(),
                             (int)level.vertices.size(),
                             level.indices.data(),
                             (int)level.indices.size() / 3,
                             nullptr,
                             0};
  kp_shape *shape = nullptr;
  kp_error error;
  if (kp_world_create(&definition, &world, &error) || kp_shape_create_mesh(&mesh, &shape, &error)) {
    fprintf(stderr, "%s\n", error.message);
    exit(1);
  }
  kp_body_definition ground = kp_body_defaults();
  ground.shape = shape;
  kp_body body;
  kp_world_add_body(world, &ground, &body, nullptr);
  kp_shape_release(shape);
  return world;
}

static kp_character add_character(kp_world *world, kp_vec3 position) {
  kp_character_definition definition = kp_character_defaults();
  definition.position = position;
  kp_character character = {0};
  kp_world_add_character(world, &definition, &character, nullptr);
  return character;
}

std::vector<kp_vec3> find_starts(const Level &level, int count) {
  kp_world *world = make_world(level);
  std::mt19937 random(1);
  std::vector<kp_vec3> starts;
  for (int attempt = 0; attempt < 1000 * count && (int)starts.size() < count; attempt++) {
    kp_vec3 near = level.vertices[random() % level.vertices.size()];
    near = {near.x + random() % 800 / 100.0F - 4, near.y + 1, near.z + random() % 800 / 100.0F - 4};
    kp_ray down = {near, {0, -1, 0}, 5};
    kp_hit hit;
    kp_world_raycast(world, &down, nullptr, &hit, nullptr);
    if (!hit.body.id || hit.normal.y < 0.9F) continue;
    kp_vec3 feet = {hit.point.x, hit.point.y + 0.1F, hit.point.z};
    kp_hits any = {};
    kp_world_overlap_capsule(world, {feet.x, feet.y + 0.4F, feet.z},
                             {feet.x, feet.y + 1.45F, feet.z}, 0.4F, nullptr, &any, nullptr);
    if (any.total) continue;
    add_character(world, feet);
    starts.push_back(feet);
  }
  kp_world_destroy(world);
  return starts;
}

// The time is that of the whole step.
double run_ours(void *scene) {
  Crowd &crowd = *(Crowd *)scene;
  kp_world *world = make_world(crowd.level);
  kp_world_set_layers_collide(world, KP_LAYER_CHARACTER, KP_LAYER_CHARACTER, crowd.solid, nullptr);
  std::vector<kp_character> characters;
  for (kp_vec3 start : crowd.starts) characters.push_back(add_character(world, start));
  std::vector<kp_vec3> places = crowd.starts;
  double seconds = 0;
  crowd.our_metres = crowd.our_grounded = 0;
  for (int tick = 0; tick < crowd.ticks; tick++) {
    double start = kp_clock_thread_seconds();
    for (size_t i = 0; i < characters.size(); i++) {
      kp_character_move(world, characters[i], crowd.velocity(tick, i), nullptr);
    }
    kp_world_step(world);
    seconds += kp_clock_thread_seconds() - start;
    for (size_t i = 0; i < characters.size(); i++) {
      kp_character_state state;
      kp_character_get_state(world, characters[i], &state, nullptr);
      crowd.our_metres += hypot(state.position.x - places[i].x, state.position.z - places[i].z);
      crowd.our_grounded += state.grounded;
      places[i] = state.position;
    }
  }
  kp_world_destroy(world);
  return seconds;
}
