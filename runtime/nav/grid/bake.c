// Fills a grid from a world's static bodies.
#include "base/bounds.h"
#include "base/error.h"
#include "nav/grid/grid.h"
#include "nav/lattice/prober.h"

enum { OPEN_SKY = (int)(KP_MAX_HEADROOM * 100) + 1 };

typedef struct grid_baker {
  kp_prober prober;
  float floor;
  int step;          // Like the heights below, in centimetres over the floor.
  int last_headroom; // A ceiling usually goes on at the same height.
} grid_baker;

static bool is_free_up_to(const grid_baker *baker, kp_bounds column, int height) {
  column.upper.y = baker->floor + (float)height / 100;
  return !kp_prober_enters(&baker->prober, column);
}

// The greatest height up to which the column is free.
static int find_headroom(grid_baker *baker, kp_bounds column) {
  column.lower.y = baker->floor + (float)baker->step / 100 + 2 * baker->prober.skin;
  if (is_free_up_to(baker, column, OPEN_SKY)) return OPEN_SKY;
  const int guesses[3] = {baker->step + 1, baker->last_headroom, baker->last_headroom + 1};
  int free_to = baker->step;
  int blocked = OPEN_SKY;
  for (int tries = 0; blocked - free_to > 1; tries++) {
    int height = tries < 3 ? guesses[tries] : (free_to + blocked) / 2;
    if (height <= free_to || height >= blocked) continue;
    *(is_free_up_to(baker, column, height) ? &free_to : &blocked) = height;
  }
  if (free_to > baker->step) baker->last_headroom = free_to;
  return free_to;
}

static bool has_ground(const grid_baker *baker, kp_bounds column) {
  kp_vec3 middle = kp_bounds_center(column);
  float step = (float)baker->step / 100;
  kp_bounds post = {{middle.x, baker->floor - step, middle.z},
                    {middle.x, baker->floor + step, middle.z}};
  return kp_prober_touches(&baker->prober, post);
}

static kp_grid_record survey(grid_baker *baker, kp_bounds column) {
  int headroom = find_headroom(baker, column);
  if (headroom == baker->step) return (kp_grid_record){.terrain = KP_TERRAIN_WALL};
  return (kp_grid_record){.terrain = has_ground(baker, column) ? KP_TERRAIN_FLOOR : KP_TERRAIN_PIT,
                          .headroom = headroom == OPEN_SKY ? 0 : headroom + 1};
}

kp_status kp_world_bake_grid(kp_world *world, const kp_cell_bake *bake, kp_space **grid,
                             kp_error *error) {
  kp_cell_layout layout;
  KP_TRY(kp_bake_layout(bake, true, &layout, error));
  KP_TRY(kp_grid_create(&layout, grid, error));
  kp_grid *made = (kp_grid *)*grid;
  grid_baker baker = {kp_prober_make(world, bake, &made->cells), layout.origin.y,
                      .step = (int)(bake->step * 100 + 0.5)};
  KP_FOR_CELLS(at, kp_all_cells(layout.size)) {
    kp_bounds column = kp_cell_box_bounds(&made->cells, (kp_cell_box){at, at});
    kp_grid_write(made, at.x, at.z, survey(&baker, column));
  }
  return KP_OK;
}
