// Voxel search beside a plain A*, and the memory that it takes.
//
//   voxels [MAP [QUERIES]]     0 QUERIES for all
//   voxels MAP -QUERIES        kipup alone, for the peak memory of the process
#include <sys/resource.h>

#include "kipup/nav/voxels.h"
#include "plain_astar.h"
#include "scenarios.h"

typedef struct plain_move {
  kp_cell step;
  int offset;
  uint32_t cost, box; // A bit for each neighbour that must be free.
} plain_move;

typedef struct scene {
  kp_space *voxels;
  kp_cell padded;
  uint8_t *solids; // With a border, for the plain A*.
  plain_move moves[27];
  plain_search plain;
} scene;

static uint32_t open_cost(int x, int y, int z) {
  x = abs(x);
  y = abs(y);
  z = abs(z);
  int most = x > y ? (x > z ? x : z) : (y > z ? y : z);
  int least = x < y ? (x < z ? x : z) : (y < z ? y : z);
  int middle = x + y + z - most - least;
  return (most - middle) * PLAIN_STRAIGHT + (middle - least) * PLAIN_DIAGONAL +
         least * PLAIN_CORNER;
}

static uint32_t index_of(const scene *map, kp_cell cell) {
  return ((cell.z + 1) * map->padded.y + cell.y + 1) * map->padded.x + cell.x + 1;
}

static double plain_astar(scene *map, const scenario *wanted) {
  plain_search *search = &map->plain;
  uint32_t goal = index_of(map, wanted->to);
  plain_begin(search);
  plain_open(search, index_of(map, wanted->from), 0, 0, 0);
  for (uint32_t node; (node = plain_take(search)) != goal;) {
    int x = (int)(node % map->padded.x) - 1 - wanted->to.x;
    int y = (int)(node / map->padded.x % map->padded.y) - 1 - wanted->to.y;
    int z = (int)(node / map->padded.x / map->padded.y) - 1 - wanted->to.z;
    uint32_t solids = 0;
    for (int i = 0; i < 27; i++) solids |= map->solids[node + map->moves[i].offset] << i;
    for (const plain_move *move = map->moves; move < map->moves + 27; move++) {
      uint32_t cost = search->nodes[node].cost + move->cost;
      if ((move->box & solids) || !plain_improves(search, node + move->offset, cost)) continue;
      plain_open(search, node + move->offset, node, cost,
                 open_cost(x + move->step.x, y + move->step.y, z + move->step.z));
    }
  }
  return (double)search->nodes[goal].cost / PLAIN_STRAIGHT;
}

static void prepare_moves(scene *map) {
  static const uint32_t costs[4] = {0, PLAIN_STRAIGHT, PLAIN_DIAGONAL, PLAIN_CORNER};
  for (int i = 0; i < 27; i++) {
    kp_cell step = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
    int offset = (step.z * map->padded.y + step.y) * map->padded.x + step.x;
    map->moves[i] = (plain_move){step, offset, costs[abs(step.x) + abs(step.y) + abs(step.z)], 0};
    for (int corner = 0; corner < 8; corner++) {
      map->moves[i].box |= 1U << (13 + (corner & 1) * step.x + (corner >> 1 & 1) * 3 * step.y +
                                  (corner >> 2) * 9 * step.z);
    }
  }
}

static void prepare_plain(scene *map, char *text) {
  kp_cell_layout layout;
  kp_cells_get_layout(map->voxels, &layout, NULL);
  kp_cell size = layout.size;
  map->padded = (kp_cell){size.x + 2, size.y + 2, size.z + 2};
  size_t count = (size_t)map->padded.x * map->padded.y * map->padded.z;
  map->plain = plain_make(count);
  map->solids = memset(malloc(count), 1, count);
  for (int z = 0; z < size.z; z++) {
    for (int y = 0; y < size.y; y++)
      memset(&map->solids[index_of(map, (kp_cell){0, y, z})], 0, size.x);
  }
  for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
    kp_cell at;
    if (sscanf(line, "%d %d %d", &at.x, &at.y, &at.z) == 3) map->solids[index_of(map, at)] = 1;
  }
  prepare_moves(map);
}

static scenario *read_scenarios(const char *name, int count) {
  char *text = read_data("voxel", name, ".3dmap.3dscen");
  scenario *all = NULL;
  for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
    scenario next;
    if (sscanf(line, "%d %d %d %d %d %d %lf", &next.from.x, &next.from.y, &next.from.z, &next.to.x,
               &next.to.y, &next.to.z, &next.length) == 7) {
      arrput(all, next);
    }
  }
  arrfree(text);
  require(all, "the map has no scenarios");
  sample_scenarios(&all, count);
  return all;
}

typedef struct trial {
  scene *map;
  const scenario *wanted;
  kp_path path;
} trial;

static double run_ours(void *context) {
  trial *one = context;
  double start = kp_clock_thread_seconds();
  find_path(one->map->voxels, one->wanted, false, &one->path);
  check_length(&one->path, one->wanted);
  return kp_clock_thread_seconds() - start;
}

static double run_plain(void *context) {
  trial *one = context;
  double start = kp_clock_thread_seconds();
  double length = plain_astar(one->map, one->wanted);
  require(fabs(length - one->wanted->length) < 0.006, "the plain A* found a wrong length");
  return kp_clock_thread_seconds() - start;
}

// A few floods take most of the time, so the ratio of the means and the mean ratio both matter.
static void compare(scene *map, const char *name, const scenario *scenarios) {
  int count = kp_array_count(scenarios);
  trial one = {.map = map};
  bench_times total = {0};
  double logs = 0;
  for (one.wanted = scenarios; one.wanted < scenarios + count; one.wanted++) {
    bench_times times = bench_alternate(run_ours, run_plain, &one);
    total.ours += times.ours;
    total.peer += times.peer;
    logs += log(times.peer / times.ours);
  }
  double speed_up = bench_report(name, "plain A*", total, 1e3 / count, "ms");
  printf("  the geometric mean over its queries is %.1f times\n", exp(logs / count));
  bench_target(name, "times a plain A* in voxels", speed_up, BENCH_AT_LEAST, 10);
  kp_path_free(&one.path);
}

static void run_alone(scene *map, const char *name, const scenario *scenarios) {
  int count = kp_array_count(scenarios);
  trial one = {.map = map};
  double total = 0;
  double worst = 0;
  for (one.wanted = scenarios; one.wanted < scenarios + count; one.wanted++) {
    double seconds = run_ours(&one);
    total += seconds;
    worst = fmax(worst, seconds);
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("  %d queries: mean %.3f ms, worst %.1f ms\n", count, total * 1e3 / count, worst * 1e3);
  bench_target(name, "peak MB of the process", (double)usage.ru_maxrss * 1024 / 1e6, BENCH_AT_MOST,
               200);
  kp_path_free(&one.path);
}

static void measure(const char *name, int count) {
  char *text = read_data("voxel", name, ".3dmap");
  scenario *scenarios = read_scenarios(name, abs(count));
  scene map = {0};
  kp_cell_layout layout = {.cell = 1};
  kp_status status = kp_voxels_parse(text, strlen(text), &layout, KP_MEDIUM_AIR, &map.voxels, NULL);
  require(status == KP_OK, "the map did not load");
  trial nowhere = {&map, .wanted = &(scenario){scenarios[0].from, scenarios[0].from, 0}};
  printf("%s: the first search makes its tables in %.1f ms\n", name, run_ours(&nowhere) * 1e3);
  if (count < 0) {
    run_alone(&map, name, scenarios);
  } else {
    prepare_plain(&map, text);
    compare(&map, name, scenarios);
  }
  kp_path_free(&nowhere.path);
  kp_space_release(map.voxels);
  plain_free(&map.plain);
  free(map.solids);
  arrfree(scenarios);
  arrfree(text);
}

int main(int count, char **arguments) {
  if (count > 1) {
    measure(arguments[1], count > 2 ? (int)strtol(arguments[2], NULL, 10) : 20);
    return 0;
  }
  measure("A1", -200); // First, before a plain A* raises the peak.
  measure("Simple", 2000);
  measure("DB1", 200);
  measure("A1", 20);
  return 0;
}
