#include "changes.h"

#include "level.h"
#include "measure.h"

constexpr int ROOM = 8, FEW_ROOMS = 4, MANY_ROOMS = 40, CHANGES = 1000;

// Square rooms with five pillars each, and a doorway in each wall. Each northern one has a door.
struct Maze {
  kp_space *navmesh = nullptr;
  std::vector<uint32_t> doors;
  uint32_t crate = 0;
  int rooms; // Along a side.
  bool moves_crate = false;
  kp_path path = {};

  explicit Maze(int side);
  Maze(const Maze &) = delete;
  ~Maze() {
    kp_path_free(&path);
    kp_space_release(navmesh);
  }
};

static bool is_floor(int x, int z) {
  if (x == 0 || z == 0) return x == ROOM / 2 || z == ROOM / 2;
  return (x % 4 != 2 || z % 4 != 2) && (x != ROOM / 2 || z != ROOM / 2);
}

static kp_space *lay_floor(int side) {
  std::vector<kp_vec3> vertices;
  std::vector<uint32_t> indices;
  for (int z = 0; z < side; z++) {
    for (int x = 0; x < side; x++) {
      if (!is_floor(x % ROOM, z % ROOM)) continue;
      auto first = static_cast<uint32_t>(vertices.size());
      for (int corner = 0; corner < 4; corner++)
        vertices.push_back(
            {static_cast<float>(x + (corner & 1)), 0, static_cast<float>(z + (corner >> 1))});
      for (uint32_t corner : {0, 2, 1, 1, 2, 3}) indices.push_back(first + corner);
    }
  }
  kp_authored_navmesh authored = {{vertices.data(), static_cast<int>(vertices.size()),
                                   indices.data(), static_cast<int>(indices.size() / 3), nullptr,
                                   0},
                                  nullptr,
                                  kp_profile_defaults()};
  kp_space *navmesh = nullptr;
  kp_error error;
  require(kp_navmesh_create(&authored, &navmesh, &error), error);
  return navmesh;
}

static kp_vec3 in_room(int column, int row, float x, float z) {
  return {static_cast<float>(column * ROOM) + x, 0, static_cast<float>(row * ROOM) + z};
}

Maze::Maze(int side)
    : navmesh(lay_floor(side * ROOM)), doors(static_cast<size_t>(side) * side), rooms(side) {
  kp_error error;
  for (int room = 0; room < side * side; room++) {
    kp_obstacle door = {
        in_room(room % side, room / side, 4.5F, 0.5F), {1, 2, 0.1F}, 0, false, true, false};
    require(kp_space_add_obstacle(navmesh, &door, &doors[room], &error), error);
  }
  kp_obstacle box = {{4, 0, 4}, {1, 1, 1}, 0.5F, false, false, false};
  require(kp_space_add_obstacle(navmesh, &box, &crate, &error), error);
}

// The changes are in the four middle rooms. Each is followed by a path across its room, which has
// to see it.
static double change_often(Maze &maze) {
  double start = kp_clock_thread_seconds();
  kp_error error;
  for (int i = 0; i < CHANGES; i++) {
    int column = maze.rooms / 2 - i / 2 % 2, row = maze.rooms / 2 - i / 4 % 2;
    uint32_t id = maze.moves_crate ? maze.crate : maze.doors[row * maze.rooms + column];
    kp_obstacle obstacle;
    require(kp_space_get_obstacle(maze.navmesh, id, &obstacle, &error), error);
    if (maze.moves_crate)
      obstacle.position = in_room(column, row, i % 2 ? 3.3F : 5.8F, 4.5F);
    else
      obstacle.open = !obstacle.open;
    require(kp_space_set_obstacle(maze.navmesh, id, &obstacle, &error), error);
    kp_path_request request = kp_path_request_defaults();
    request.from = in_room(column, row, 1.5F, 1.5F);
    request.to = in_room(column, row, 7.5F, 7.5F);
    require(kp_space_find_path(maze.navmesh, &request, &maze.path, &error), error);
  }
  return kp_clock_thread_seconds() - start;
}

static int count_polygons(const Maze &maze) {
  kp_navmesh_description description;
  kp_navmesh_describe(maze.navmesh, &description, nullptr);
  return description.polygons;
}

void report_changes() {
  Maze mazes[2] = {Maze(FEW_ROOMS), Maze(MANY_ROOMS)};
  for (const char *change : {"a door", "a crate"}) {
    int small = count_polygons(mazes[0]), large = count_polygons(mazes[1]);
    bench_times times = bench_alternate(
        [](void *both) { return change_often(static_cast<Maze *>(both)[1]); },
        [](void *both) { return change_often(static_cast<Maze *>(both)[0]); }, mazes);
    std::printf(
        "%-7s and a path: %6.1f us among %d polygons and %zu doors, %6.1f us among %d and %zu\n",
        change, times.peer * 1e6 / CHANGES, small, mazes[0].doors.size(),
        times.ours * 1e6 / CHANGES, large, mazes[1].doors.size());
    bench_target(change, "growth of its cost in a level 100 times as large",
                 times.ours / times.peer, BENCH_AT_MOST, 1.5);
    mazes[0].moves_crate = mazes[1].moves_crate = true;
  }
}
