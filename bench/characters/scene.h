// A crowd that wanders over a mesh, as both engines get it.
#ifndef BENCH_CHARACTERS_SCENE_H
#define BENCH_CHARACTERS_SCENE_H

#include <cmath>
#include <cstdint>
#include <vector>

#include "kipup/base/math.h"

struct Level {
  std::vector<kp_vec3> vertices;
  std::vector<uint32_t> indices;
};

struct Crowd {
  Level level;
  std::vector<kp_vec3> starts;
  std::vector<kp_vec3> velocities; // For each second, one for each character.
  int ticks;
  bool solid;                         // Whether characters block each other.
  double our_metres, peer_metres;     // Level distance that a character covered, on average.
  double our_grounded, peer_grounded; // The share of all character ticks.

  kp_vec3 velocity(int tick, size_t character) const {
    return velocities[tick / 60 * starts.size() + character];
  }
};

// Rolling ground with huts, stairs and kerbs on it.
Level make_village();

// The v and f lines of an OBJ file; empty if there are none.
Level read_obj(const char *path, float scale);

// Places on walkable ground where a character fits.
std::vector<kp_vec3> find_starts(const Level &level, int count);

double run_ours(void *scene);
double run_jolt(void *scene);

#endif
