#include <fstream>
#include <sstream>
#include <string>

#include "scene.h"

static float ground_height(float x, float z) {
  return 4 * sinf(0.05F * x) * cosf(0.04F * z) + sinf(0.3F * x + 1) * sinf(0.27F * z);
}

static void add_quad(Level &level, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  level.indices.insert(level.indices.end(), {a, b, c, a, c, d});
}

static void add_block(Level &level, kp_vec3 lower, kp_vec3 upper) {
  static const uint32_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                       {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
  uint32_t first = level.vertices.size();
  for (int corner = 0; corner < 8; corner++) {
    level.vertices.push_back({corner & 1 ? upper.x : lower.x, corner & 2 ? upper.y : lower.y,
                              corner & 4 ? upper.z : lower.z});
  }
  for (const uint32_t *face : faces) {
    add_quad(level, first + face[0], first + face[1], first + face[2], first + face[3]);
  }
}

static void add_hut(Level &level, float x, float z) {
  float y = ground_height(x, z);
  add_block(level, {x, y - 3, z}, {x + 4, y + 1.8F, z + 4});
  for (int step = 1; step <= 10; step++) {
    add_block(level, {x - 2, y - 3, z + 0.3F * step}, {x, y + 0.18F * step, z + 4});
  }
  add_block(level, {x + 5, y - 3, z - 2}, {x + 5.2F, y + 0.25F, z + 6});
}

Level make_village() {
  const uint32_t side = 225;
  Level level;
  for (uint32_t row = 0; row < side; row++) {
    for (uint32_t column = 0; column < side; column++) {
      float x = 200.0F * column / (side - 1) - 100;
      float z = 200.0F * row / (side - 1) - 100;
      level.vertices.push_back({x, ground_height(x, z), z});
      uint32_t here = row * side + column;
      if (row && column) add_quad(level, here, here - side, here - side - 1, here - 1);
    }
  }
  for (int x = -90; x < 90; x += 12) {
    for (int z = -90; z < 90; z += 12) add_hut(level, x, z);
  }
  return level;
}

Level read_obj(const char *path, float scale) {
  Level level;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string word;
    words >> word;
    kp_vec3 vertex;
    if (word == "v" && words >> vertex.x >> vertex.y >> vertex.z) {
      level.vertices.push_back({vertex.x * scale, vertex.y * scale, vertex.z * scale});
    }
    if (word != "f") continue;
    std::vector<uint32_t> face;
    while (words >> word) {
      long number = atol(word.c_str());
      face.push_back(number < 0 ? level.vertices.size() + number : number - 1);
    }
    for (size_t corner = 2; corner < face.size(); corner++) {
      level.indices.insert(level.indices.end(), {face[0], face[corner - 1], face[corner]});
    }
  }
  return level;
}
