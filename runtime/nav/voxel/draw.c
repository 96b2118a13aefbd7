// Draws a voxel space's bounds, and its solid and unloaded voxels as boxes.
#include "base/draw.h"
#include "base/bounds.h"
#include "nav/voxel/voxels.h"

typedef struct painter {
  const kp_voxels *voxels;
  const kp_world *world;
  kp_pen pen;
} painter;

static void draw_box(const painter *with, kp_cell_box box) {
  kp_bounds bounds = kp_cell_box_bounds(&with->voxels->cells, box);
  kp_draw_box(with->world, with->pen, (kp_transform){kp_bounds_center(bounds), KP_IDENTITY},
              kp_subtract(bounds.upper, bounds.lower));
}

static void visit_box(void *context, kp_cell_box box) { draw_box(context, box); }

void kp_voxels_draw(kp_space *space, kp_world *world) {
  const kp_voxels *voxels = (const kp_voxels *)space;
  painter with = {voxels, world, {.layer = KP_DRAW_NAVIGATION}};
  draw_box(&with, kp_all_cells(voxels->cells.layout.size));
  with.pen.filled = true;
  kp_volume_visit(&voxels->volumes[KP_SOLIDS], visit_box, &with);
  with.pen.color = KP_UNLOADED_COLOR;
  kp_volume_visit(&voxels->volumes[KP_UNLOADED], visit_box, &with);
}
