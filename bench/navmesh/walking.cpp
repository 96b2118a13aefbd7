#include "walking.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "kipup/character/character.h"
#include "measure.h"
#include "recast.h"

constexpr float SPEED = 4, TICK = 1.0F / 60;

struct Walker {
  kp_world *world;
  kp_profile profile;
  kp_character character = {};
  kp_vec3 position = {};

  Walker(kp_world *home, const kp_profile &body) : world(home), profile(body) {
    kp_character_definition definition = kp_character_defaults();
    definition.profile = body;
    kp_error error;
    require(kp_world_add_character(world, &definition, &character, &error), error);
  }
  Walker(const Walker &) = delete;
  ~Walker() { kp_character_destroy(world, character, nullptr); }

  void move(kp_vec3 velocity) {
    kp_character_input input = {velocity, 0, 0};
    kp_character_state state;
    kp_character_advance(world, character, &input, nullptr);
    kp_character_get_state(world, character, &state, nullptr);
    position = state.position;
  }

  // It heads straight for the point, and has three times as long as that should take. One that
  // is still in the air above the point is not there yet.
  bool reach(kp_vec3 target, float near) {
    auto left = [&] { return std::hypot(target.x - position.x, target.z - position.z); };
    auto is_on_other_floor = [&] { return std::fabs(position.y - target.y) >= profile.height / 2; };
    for (int ticks = static_cast<int>(3 * left() / (SPEED * TICK)) + 30;
         left() > near || is_on_other_floor(); ticks--) {
      if (ticks == 0) return false;
      float rate = std::min(SPEED / left(), 1 / TICK);
      move({(target.x - position.x) * rate, 0, (target.z - position.z) * rate});
    }
    return true;
  }

  bool walk(const std::vector<kp_vec3> &points, float near) {
    kp_vec3 start = points[0];
    kp_character_teleport(world, character, start, nullptr);
    for (int tick = 0; tick < 10; tick++) move({0, 0, 0});
    for (kp_vec3 point : points) {
      if (reach(point, near)) continue;
      return false;
    }
    return true;
  }
};

static bool find_path(kp_space *navmesh, Pair pair, std::vector<kp_vec3> &points) {
  kp_path_request request = kp_path_request_defaults();
  request.from = pair.from;
  request.to = pair.to;
  kp_path path = {};
  kp_error error;
  bool found = kp_space_find_path(navmesh, &request, &path, &error) == KP_OK;
  points.clear();
  for (int i = 0; i < path.count; i++) points.push_back(path.points[i].position);
  kp_path_free(&path);
  return found;
}

// How many more faces a ray along an axis meets from behind than from the front.
static int winding(const Level &level, kp_vec3 origin, int axis) {
  int sum = 0, first = (axis + 1) % 3, second = (axis + 2) % 3;
  for (size_t at = 0; at < level.indices.size(); at += 3) {
    double corners[3][3], weights[3], ahead = 0;
    for (int i = 0; i < 3; i++) {
      kp_vec3 vertex = level.vertices[level.indices[at + i]];
      corners[i][0] = vertex.x - origin.x, corners[i][1] = vertex.y - origin.y,
      corners[i][2] = vertex.z - origin.z;
    }
    for (int i = 0; i < 3; i++) {
      const double *from = corners[(i + 1) % 3], *to = corners[(i + 2) % 3];
      weights[i] = from[first] * to[second] - from[second] * to[first];
      ahead += weights[i] * corners[i][axis];
    }
    sum += std::min({weights[0], weights[1], weights[2], ahead}) > 0;
    sum -= std::max({weights[0], weights[1], weights[2], ahead}) < 0;
  }
  return sum;
}

// A level is only surfaces, so Recast leaves a floor inside a closed block, and a body that is put
// there can move about on it. But no body can get there, and kipup must have no floor there.
static bool is_inside_solid(const Level &level, kp_vec3 feet) {
  kp_vec3 knee = {feet.x, feet.y + 0.5F, feet.z};
  return winding(level, knee, 1) > 0 && winding(level, knee, 0) > 0 && winding(level, knee, 2) > 0;
}

void report_walking(const Level &level, const char *body, const kp_profile &profile, int count) {
  kp_space *navmesh = bake(level, profile, 0);
  Walker walker(level.world, profile);
  std::vector<kp_vec3> points;
  int walked = 0;
  uint64_t seed = 0;
  for (int i = 0; i < count; i++)
    walked += find_path(navmesh, random_pair(navmesh, &seed), points) && walker.walk(points, 0.05F);

  // Detour's corners may be nearer a wall than the body gets, so they need only be passed.
  Peer peer(level, profile, 0.1F);
  int inside = 0, walkable = 0, connected = 0;
  for (int tried = 0; tried < count;) {
    if (!peer.find_path(peer.random_end(), peer.random_end())) continue;
    std::vector<kp_vec3> corners = peer.path();
    if (is_inside_solid(level, corners.front())) {
      inside++;
      continue;
    }
    tried++;
    if (!walker.walk(corners, 0.15F)) continue;
    walkable++;
    connected += find_path(navmesh, {corners.front(), corners.back()}, points);
  }
  std::string scene = level.name + ", " + body;
  std::printf("%-20s kipup's paths walked %4d of %d; Detour's %4d, of which kipup connects %4d; %d "
              "more began inside solids\n",
              scene.c_str(), walked, count, walkable, connected, inside);
  bench_target(scene.c_str(), "% of paths walked", 100.0 * walked / count, BENCH_AT_LEAST, 100);
  bench_target(scene.c_str(), "% connected of what Recast connects and the body walks",
               100.0 * connected / walkable, BENCH_AT_LEAST, 99);
  kp_space_release(navmesh);
}
