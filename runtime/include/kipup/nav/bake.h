// Grids and voxels from a world's static bodies. Both are conservative: a cell is blocked if any
// geometry reaches into it, so a thin wall between two free centres survives. A solid that ends
// exactly on a cell's face leaves that cell free; a surface there blocks one of its two sides.
#ifndef KIPUP_NAV_BAKE_H
#define KIPUP_NAV_BAKE_H

#include "kipup/nav/voxels.h"

typedef struct kp_cell_bake {
  kp_bounds region; // Rounded up to whole cells. A grid's floor is the bottom, and it has no top.
  float cell;
  uint32_t layers;  // Bit n admits layer n; 0 admits all.
  float step;       // For a grid: how far ground may be above or below the floor.
  kp_medium medium; // For voxels.
} kp_cell_bake;

// A cell of 1 m, a step of 0.35 m, and air.
KP_API kp_cell_bake kp_cell_bake_defaults(void);

// A cell is a pit with no ground under its middle. Otherwise its headroom is the height of the
// lowest geometry over the step, and it is a wall if there is none to speak of.
KP_API kp_status kp_world_bake_grid(kp_world *world, const kp_cell_bake *bake, kp_space **grid,
                                    kp_error *error);

// Convex shapes are solid throughout, and meshes and height fields only where their surface is.
KP_API kp_status kp_world_bake_voxels(kp_world *world, const kp_cell_bake *bake, kp_space **voxels,
                                      kp_error *error);

#endif
