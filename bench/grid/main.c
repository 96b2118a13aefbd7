// Grid search beside a plain A*, and the cost of an edit beside that of a rebuild.
//
//   grid [QUERIES [MAP...]]     QUERIES is 100 a map by default, and 0 for all
#include <malloc.h>

#include "base/random.h"
#include "kipup/nav/grid.h"
#include "plain_astar.h"
#include "scenarios.h"

enum { EDITS = 2000, OTHERS = 37 };

typedef struct scene {
  char *text;
  scenario *scenarios, *others;
  kp_space *grid;
  kp_cell size;
  bool smooth;
  kp_path path;
  double total_length;
  uint8_t *free_cells; // With a border, for the plain A*.
  plain_search plain;
} scene;

static uint32_t octile(int x, int z) {
  x = abs(x);
  z = abs(z);
  return x > z ? (x - z) * PLAIN_STRAIGHT + z * PLAIN_DIAGONAL
               : (z - x) * PLAIN_STRAIGHT + x * PLAIN_DIAGONAL;
}

static double plain_astar(scene *map, const scenario *wanted) {
  static const int move_x[8] = {1, 0, -1, 0, 1, -1, -1, 1};
  static const int move_z[8] = {0, 1, 0, -1, 1, 1, -1, -1};
  int stride = map->size.x + 2;
  uint32_t start = (wanted->from.z + 1) * stride + wanted->from.x + 1;
  uint32_t goal = (wanted->to.z + 1) * stride + wanted->to.x + 1;
  plain_search *search = &map->plain;
  plain_begin(search);
  plain_open(search, start, start, 0, 0);
  for (uint32_t node; (node = plain_take(search)) != goal;) {
    int x = (int)(node % stride) - 1 - wanted->to.x;
    int z = (int)(node / stride) - 1 - wanted->to.z;
    const uint8_t *here = &map->free_cells[node];
    for (int move = 0; move < 8; move++) {
      int step = move_x[move] + move_z[move] * stride;
      if (!(here[step] & here[move_x[move]] & here[move_z[move] * stride])) continue;
      uint32_t cost = search->nodes[node].cost + (move < 4 ? PLAIN_STRAIGHT : PLAIN_DIAGONAL);
      if (!plain_improves(search, node + step, cost)) continue;
      plain_open(search, node + step, node, cost, octile(x + move_x[move], z + move_z[move]));
    }
  }
  return (double)search->nodes[goal].cost / PLAIN_STRAIGHT;
}

static double run_plain(void *context) {
  scene *map = context;
  double start = kp_clock_thread_seconds();
  for (int i = 0; i < kp_array_count(map->scenarios); i++) {
    double length = plain_astar(map, &map->scenarios[i]);
    require(fabs(length - map->scenarios[i].length) < 0.02, "the plain A* found a wrong length");
  }
  return kp_clock_thread_seconds() - start;
}

// A* has just emptied the processor's caches, which a sample is too short to make up for as a whole
// file would. So other scenarios go first, untimed.
static double run_ours(void *context) {
  scene *map = context;
  for (int i = 0; i < kp_array_count(map->others); i++) {
    find_length(map->grid, &map->others[i], map->smooth, &map->path);
  }
  map->total_length = 0;
  double start = kp_clock_thread_seconds();
  for (int i = 0; i < kp_array_count(map->scenarios); i++) {
    map->total_length += find_length(map->grid, &map->scenarios[i], map->smooth, &map->path);
  }
  return kp_clock_thread_seconds() - start;
}

static size_t allocated_bytes(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

// The first search makes every table, so a search that goes nowhere times them alone.
static double rebuild(scene *map) {
  kp_space_release(map->grid);
  kp_cell_layout layout = {.cell = 1};
  kp_status status = kp_grid_parse(map->text, strlen(map->text), &layout, &map->grid, NULL);
  require(status == KP_OK, "the map did not load");
  scenario nowhere = {map->scenarios[0].from, map->scenarios[0].from, 0};
  double start = kp_clock_thread_seconds();
  find_length(map->grid, &nowhere, false, &map->path);
  return kp_clock_thread_seconds() - start;
}

// Walls up free cells and frees them again. Each edit mends every table before it returns.
static double edit(scene *map) {
  kp_random random = {1};
  double start = kp_clock_thread_seconds();
  for (int done = 0; done < EDITS;) {
    kp_cell at = {(int)kp_random_below(&random, map->size.x), 0,
                  (int)kp_random_below(&random, map->size.z)};
    if (!map->free_cells[(at.z + 1) * (map->size.x + 2) + at.x + 1]) continue;
    for (int side = 0; side < 2; side++, done++) {
      kp_grid_cell cell = {.terrain = side ? KP_TERRAIN_FLOOR : KP_TERRAIN_WALL};
      kp_grid_fill(map->grid, (kp_cell_box){at, at}, &cell, KP_GRID_TERRAIN, NULL);
    }
  }
  return (kp_clock_thread_seconds() - start) / EDITS;
}

static scenario *read_scenarios(const char *name, int count) {
  char *text = read_data("grid", name, ".map.scen");
  scenario *all = NULL;
  for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
    scenario next = {0};
    if (sscanf(line, "%*d %*s %*d %*d %d %d %d %d %lf", &next.from.x, &next.from.z, &next.to.x,
               &next.to.z, &next.length) == 5) {
      arrput(all, next);
    }
  }
  arrfree(text);
  require(all, "the map has no scenarios");
  sample_scenarios(&all, count);
  return all;
}

static void prepare_plain(scene *map) {
  kp_cell_layout layout;
  kp_cells_get_layout(map->grid, &layout, NULL);
  map->size = layout.size;
  size_t nodes = (size_t)(map->size.x + 2) * (map->size.z + 2);
  map->plain = plain_make(nodes);
  map->free_cells = calloc(nodes, 1);
  for (int z = 0; z < map->size.z; z++) {
    for (int x = 0; x < map->size.x; x++) {
      kp_grid_cell cell;
      kp_grid_get(map->grid, (kp_cell){x, 0, z}, &cell, NULL);
      map->free_cells[(z + 1) * (map->size.x + 2) + x + 1] =
          cell.terrain == KP_TERRAIN_FLOOR && cell.area != KP_AREA_WATER;
    }
  }
}

typedef struct summary {
  double logs[2]; // Of the speed-ups, cell by cell and smoothed.
  double least_speed_up, dearest_edit;
} summary;

static void measure(const char *name, int count, summary *all) {
  scene map = {read_data("grid", name, ".map"), .scenarios = read_scenarios(name, count)};
  map.others = read_scenarios(name, OTHERS);
  size_t before = allocated_bytes();
  double rebuilds[3] = {rebuild(&map), rebuild(&map), rebuild(&map)};
  double megabytes = (double)(allocated_bytes() - before) / 1e6;
  double rebuilt = bench_median(rebuilds, 3);
  prepare_plain(&map);
  double edited = edit(&map);

  double times[3][99];
  double lengths[2] = {0};
  int runs = bench_run_count();
  for (int run = 0; run < runs; run++) {
    times[2][run] = run_plain(&map);
    for (int smooth = 0; smooth < 2; smooth++) {
      map.smooth = smooth;
      times[map.smooth][run] = run_ours(&map);
      lengths[map.smooth] = map.total_length;
    }
  }
  double micros[3];
  for (int i = 0; i < 3; i++) {
    micros[i] = bench_median(times[i], runs) * 1e6 / kp_array_count(map.scenarios);
  }
  for (int i = 0; i < 2; i++) all->logs[i] += log(micros[2] / micros[i]);
  all->least_speed_up = fmin(all->least_speed_up, micros[2] / micros[1]);
  all->dearest_edit = fmax(all->dearest_edit, 100 * edited / rebuilt);
  printf("%-15s %8.0f %8.1f %6.1f %9.1f %6.1f %7.1f%% %8.1f %5.1f %8.2f %6.3f%%\n", name, micros[2],
         micros[0], micros[2] / micros[0], micros[1], micros[2] / micros[1],
         100 - 100 * lengths[1] / lengths[0], rebuilt * 1e3, megabytes, edited * 1e6,
         100 * edited / rebuilt);
  fflush(stdout);

  kp_space_release(map.grid);
  kp_path_free(&map.path);
  plain_free(&map.plain);
  free(map.free_cells);
  arrfree(map.text);
  arrfree(map.scenarios);
  arrfree(map.others);
}

int main(int count, char **arguments) {
  static char *maps[] = {"arena2",     "den520d",      "brc202d",        "AR0011SR",
                         "Aftershock", "Aurora",       "Paris_1_512",    "32room_000",
                         "8room_000",  "maze512-16-0", "random512-10-0", "random512-35-0"};
  int queries = count > 1 ? (int)strtol(arguments[1], NULL, 10) : 100;
  char **names = count > 2 ? arguments + 2 : maps;
  int map_count = count > 2 ? count - 2 : KP_COUNT_OF(maps);
  puts("map                A* us kipup us  times smooth us  times  shorter tables ms   MB  edit us "
       "of them");
  summary all = {.least_speed_up = INFINITY};
  for (int i = 0; i < map_count; i++) measure(names[i], queries, &all);
  bench_target("grids, cell by cell", "times a plain A*", exp(all.logs[0] / map_count),
               BENCH_AT_LEAST, 45);
  bench_target("grids, smoothed", "times a plain A*", exp(all.logs[1] / map_count), BENCH_AT_LEAST,
               45);
  bench_target("the worst grid", "times a plain A*", all.least_speed_up, BENCH_AT_LEAST, 1);
  bench_target("a grid's edit", "% of a rebuild", all.dearest_edit, BENCH_AT_MOST, 1);
  return 0;
}
