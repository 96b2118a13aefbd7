// Voxel search beside a plain A*, and the memory that it takes.
//
//   voxels [MAP [QUERIES]]     0 QUERIES for all
//   voxels MAP -QUERIES        kipup alone, for the peak memory of the process
#include <sys/resource.h>

#include "kipup/nav/voxels.h"
#include "nav/lattice/cell_math.h"
#include "plain_astar.h"
#include "scenarios.h"

// The plain A* gives up a query after this many, and is charged nothing for the rest of it. That
// keeps a run of A1 short, and can only lower the ratio.
enum { MOST_EXPANSIONS = 500000 };

enum { EDITS = 200 };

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
  kp_path path;
  const scenario *scenarios; // Those of one run.
  int count, given_up;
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

// Gives the length, or -1 on giving up.
static double plain_astar(scene *map, const scenario *wanted) {
  plain_search *search = &map->plain;
  uint32_t goal = index_of(map, wanted->to);
  plain_begin(search);
  plain_open(search, index_of(map, wanted->from), 0, 0, 0);
  for (uint32_t node, expanded = 0; (node = plain_take(search)) != goal; expanded++) {
    if (expanded == MOST_EXPANSIONS) return -1;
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

static double run_ours(void *context) {
  scene *map = context;
  double start = kp_clock_thread_seconds();
  for (int i = 0; i < map->count; i++) {
    find_path(map->voxels, &map->scenarios[i], false, &map->path);
    check_length(&map->path, &map->scenarios[i]);
  }
  return kp_clock_thread_seconds() - start;
}

static double run_plain(void *context) {
  scene *map = context;
  map->given_up = 0;
  double start = kp_clock_thread_seconds();
  for (int i = 0; i < map->count; i++) {
    double length = plain_astar(map, &map->scenarios[i]);
    map->given_up += length < 0;
    require(length < 0 || fabs(length - map->scenarios[i].length) < 0.006,
            "the plain A* found a wrong length");
  }
  return kp_clock_thread_seconds() - start;
}

static double run_one(bench_run *run, scene *map, const scenario *wanted) {
  map->scenarios = wanted;
  map->count = 1;
  return run(map);
}

// A few floods take most of the time, so the ratio of the means and the mean ratio both matter. The
// pass that finds the second also has the system give both contenders their memory. Gives the plain
// A*'s mean time.
static double compare(scene *map, const char *name, const scenario *scenarios) {
  int count = kp_array_count(scenarios);
  double logs = 0;
  for (int i = 0; i < count; i++) {
    logs += log(run_one(run_plain, map, &scenarios[i]));
    logs -= log(run_one(run_ours, map, &scenarios[i]));
  }
  map->scenarios = scenarios;
  map->count = count;
  bench_times times = bench_alternate(run_ours, run_plain, map);
  double speed_up = bench_report(name, "plain A*", times, 1e3 / count, "ms");
  printf("  %d queries, of which the plain A* gave up %d; the geometric mean over them is %.1f "
         "times\n",
         count, map->given_up, exp(logs / count));
  bench_target(name, "times a plain A* in voxels", speed_up, BENCH_AT_LEAST, 10);
  return times.peer / count;
}

// Gives the mean time.
static double run_alone(scene *map, const char *name, const scenario *scenarios) {
  int count = kp_array_count(scenarios);
  double total = 0;
  double worst = 0;
  for (int i = 0; i < count; i++) {
    double seconds = run_one(run_ours, map, &scenarios[i]);
    total += seconds;
    worst = fmax(worst, seconds);
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("  %d queries: mean %.3f ms, worst %.1f ms\n", count, total * 1e3 / count, worst * 1e3);
  bench_target(name, "peak MB of the process", (double)usage.ru_maxrss * 1024 / 1e6, BENCH_AT_MOST,
               200);
  return total / count;
}

// Fills a voxel where a scenario starts, and frees it again. The next query mends the tables.
static double edit(scene *map, const scenario *scenarios) {
  int count = kp_least(kp_array_count(scenarios), EDITS);
  double start = kp_clock_thread_seconds();
  for (int i = 0; i < 2 * count; i++) {
    kp_cell at = scenarios[i / 2].from;
    kp_voxels_fill(map->voxels, (kp_cell_box){at, at}, i % 2 ? KP_VOXEL_FREE : KP_VOXEL_SOLID,
                   NULL);
    kp_cell elsewhere = scenarios[i / 2].to;
    find_path(map->voxels, &(scenario){elsewhere, elsewhere, 0}, false, &map->path);
  }
  return (kp_clock_thread_seconds() - start) / (2 * count);
}

// Gives what run_alone or compare does.
static double measure(const char *name, int count) {
  char *text = read_data("voxel", name, ".3dmap");
  scenario *scenarios = read_scenarios(name, abs(count));
  scene map = {0};
  kp_cell_layout layout = {.cell = 1};
  kp_status status = kp_voxels_parse(text, strlen(text), &layout, KP_MEDIUM_AIR, &map.voxels, NULL);
  require(status == KP_OK, "the map did not load");
  double built = run_one(run_ours, &map, &(scenario){scenarios[0].from, scenarios[0].from, 0});
  printf("%s: the first search makes its tables in %.1f ms, and an edit mends them in %.3f ms\n",
         name, built * 1e3, edit(&map, scenarios) * 1e3);
  if (count >= 0) prepare_plain(&map, text);
  double seconds = (count < 0 ? run_alone : compare)(&map, name, scenarios);
  kp_path_free(&map.path);
  kp_space_release(map.voxels);
  plain_free(&map.plain);
  free(map.solids);
  arrfree(scenarios);
  arrfree(text);
  return seconds;
}

int main(int count, char **arguments) {
  if (count > 1) {
    measure(arguments[1], count > 2 ? (int)strtol(arguments[2], NULL, 10) : 200);
    return 0;
  }
  double whole_file = measure("A1", -10000); // First, before a plain A* raises the peak.
  measure("Simple", 0);
  measure("DB1", 400);
  // A few queries in a thousand take most of kipup's time on A1, and a sample may miss them all.
  double plain = measure("A1", 200);
  bench_target("all of A1", "times the plain A*'s mean over the sample", plain / whole_file,
               BENCH_AT_LEAST, 10);
  return 0;
}
