#include "scene.h"

#include <cmath>

#include "base/random.h"

enum { QUERY_COUNT = 50000, TERRAIN_CELLS = 224 };

static kp_vec3 point_in(kp_random &random, kp_vec3 half) {
  return {kp_random_between(&random, -half.x, half.x), kp_random_between(&random, -half.y, half.y),
          kp_random_between(&random, -half.z, half.z)};
}

static kp_vec3 direction(kp_random &random) {
  for (;;) {
    kp_vec3 point = point_in(random, {1, 1, 1});
    if (std::hypot(point.x, point.y, point.z) <= 1) return kp_vec3_normalized(point);
  }
}

// 10,000 bodies fill 200 x 20 x 200 m, and more bodies fill a wider area as densely.
Scene scattered_props(int count) {
  kp_random random = {1};
  float half_width = std::sqrt((float)count);
  kp_vec3 half = {half_width, 10, half_width};
  Scene scene;
  for (int i = 0; i < count; i++) {
    float extent = kp_random_between(&random, 0.25F, 1);
    kp_vec3 position = point_in(random, half);
    kp_vec3 forward = direction(random);
    scene.props.push_back(
        {kp_shape_kind(i % 3), extent, {position, kp_quat_look(forward, direction(random))}});
  }
  for (int i = 0; i < QUERY_COUNT; i++)
    scene.queries.push_back({point_in(random, half), direction(random)});
  return scene;
}

static float height_at(float x, float z) {
  return 4 * std::sin(0.05F * x) * std::cos(0.04F * z) +
         std::sin(0.3F * x + 1) * std::sin(0.27F * z);
}

Scene rolling_terrain() {
  Scene scene;
  uint32_t side = TERRAIN_CELLS + 1;
  for (uint32_t row = 0; row < side; row++) {
    for (uint32_t column = 0; column < side; column++) {
      float x = (float)column * (200.0F / TERRAIN_CELLS) - 100;
      float z = (float)row * (200.0F / TERRAIN_CELLS) - 100;
      scene.vertices.push_back({x, height_at(x, z), z});
      if (row == TERRAIN_CELLS || column == TERRAIN_CELLS) continue;
      uint32_t first = row * side + column;
      scene.indices.insert(scene.indices.end(), {first, first + side, first + 1, first + side + 1,
                                                 first + 1, first + side});
    }
  }
  kp_random random = {2};
  for (int i = 0; i < QUERY_COUNT; i++) {
    Query query = {point_in(random, {100, 0, 100}), direction(random)};
    query.origin.y = height_at(query.origin.x, query.origin.z) + kp_random_between(&random, 1, 10);
    query.direction.y = -std::fabs(query.direction.y);
    scene.queries.push_back(query);
  }
  return scene;
}
