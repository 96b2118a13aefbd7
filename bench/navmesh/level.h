// The public levels, as triangles and as a world.
#ifndef BENCH_NAVMESH_LEVEL_H
#define BENCH_NAVMESH_LEVEL_H

#include <string>
#include <vector>

#include "kipup/nav/navmesh_bake.h"

struct Level {
  std::string name;
  std::vector<kp_vec3> vertices;
  std::vector<uint32_t> indices;
  kp_world *world = nullptr;

  Level(const std::string &file, float scale);
  Level(const Level &) = delete;
  ~Level();
};

struct Pair {
  kp_vec3 from, to;
};

// Ends the program with the message unless the status is KP_OK.
void require(kp_status status, const kp_error &error);

// A cell of 0 is the default.
kp_space *bake(const Level &level, const kp_profile &profile, float cell);

// The pair is connected. `seed` is moved on.
Pair random_pair(kp_space *navmesh, uint64_t *seed);

#endif
