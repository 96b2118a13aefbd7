// Merges like cells into boxes, to raise as bodies or to draw.
#include <string.h>

#include "base/draw.h"
#include "base/error.h"
#include "base/vector.h"
#include "nav/grid/grid.h"

#define DRAWN_HEIGHT 0.02F

typedef struct box_merger {
  const kp_grid *grid;
  // Cells of one shade are merged, and those of 0 are left out.
  uint32_t (*shade)(kp_grid_record record, uint32_t option);
  uint32_t option;
  kp_cell at;
  int16_t covered_to[KP_MAX_GRID_SIDE]; // For each column, the first row that no box has taken.
} box_merger;

static uint32_t shade_at(const box_merger *merger, int x, int z) {
  if (z < merger->covered_to[x]) return 0;
  return merger->shade(*kp_grid_record_at(merger->grid, x, z), merger->option);
}

// The first column from x on that is not of this shade, or `end`.
static int end_of_run(const box_merger *merger, int x, int end, int z, uint32_t shade) {
  while (x < end && shade_at(merger, x, z) == shade) x++;
  return x;
}

// Greedy: as wide as possible, and then as deep. Gives the box's shade, or 0 after the last.
static uint32_t next_box(box_merger *merger, kp_cell_box *box) {
  kp_cell size = merger->grid->cells.layout.size;
  kp_cell *at = &merger->at;
  for (; at->z < size.z; at->z++, at->x = 0) {
    at->x = end_of_run(merger, at->x, size.x, at->z, 0);
    if (at->x == size.x) continue;
    uint32_t shade = shade_at(merger, at->x, at->z);
    int end_x = end_of_run(merger, at->x, size.x, at->z, shade);
    int end_z = at->z + 1;
    while (end_z < size.z && end_of_run(merger, at->x, end_x, end_z, shade) == end_x) end_z++;
    for (int x = at->x; x < end_x; x++) merger->covered_to[x] = (int16_t)end_z;
    *box = (kp_cell_box){*at, {end_x - 1, 0, end_z - 1}};
    return shade;
  }
  return 0;
}

static uint32_t has_terrain(kp_grid_record record, uint32_t terrains) {
  return terrains >> record.terrain & 1;
}

kp_status kp_grid_boxes(const kp_space *grid, uint32_t terrains, kp_cell_box *boxes, int capacity,
                        int *count, kp_error *error) {
  KP_TRY(kp_space_check_kind(grid, &kp_grid_kind, error));
  box_merger merger = {(const kp_grid *)grid, has_terrain, .option = terrains};
  *count = 0;
  for (kp_cell_box box; next_box(&merger, &box); ++*count) {
    if (*count < capacity) boxes[*count] = box;
  }
  return KP_OK;
}

static uint32_t color_of(kp_grid_record record, uint32_t ground) {
  static const uint32_t areas[KP_AREA_COUNT] = {0,          0xC9CDD470, 0x5BB85D70, 0xE6CF8A70,
                                                0x8B5E3C70, 0xF2F6FA70, 0x2F6FDE90, 0xFF7A1A70};
  if (record.terrain == KP_TERRAIN_UNLOADED) return KP_UNLOADED_COLOR;
  if (record.terrain != KP_TERRAIN_FLOOR) return 0;
  if (record.cover & ~KP_COVER_OVERHEAD) return 0xE5484D70;
  if (record.area != KP_AREA_GROUND) return areas[record.area];
  return record.extra_weight ? 0x9B6BD670 : ground;
}

void kp_grid_draw(kp_space *space, kp_world *world) {
  const kp_grid *grid = (const kp_grid *)space;
  box_merger merger = {grid, color_of, .option = kp_draw_layer_color(KP_DRAW_NAVIGATION)};
  kp_pen pen = {KP_DRAW_NAVIGATION, .filled = true};
  for (kp_cell_box box; (pen.color = next_box(&merger, &box));) {
    kp_bounds bounds = kp_cell_box_bounds(&grid->cells, box);
    float y = bounds.lower.y + DRAWN_HEIGHT;
    kp_vec3 first = {bounds.lower.x, y, bounds.lower.z};
    kp_vec3 opposite = {bounds.upper.x, y, bounds.upper.z};
    kp_draw_triangle(world, pen, first, (kp_vec3){first.x, y, opposite.z}, opposite);
    kp_draw_triangle(world, pen, first, opposite, (kp_vec3){opposite.x, y, first.z});
  }
}
