// What grids and voxel spaces share: equal cells, counted from 0 along the world's axes.
#ifndef KIPUP_NAV_CELLS_H
#define KIPUP_NAV_CELLS_H

#include "kipup/nav/obstacle.h"
#include "kipup/nav/path.h"

// In a grid, y is 0.
typedef struct kp_cell {
  int x, y, z;
} kp_cell;

// From one cell to another, both included.
typedef struct kp_cell_box {
  kp_cell lower, upper;
} kp_cell_box;

typedef struct kp_cell_layout {
  kp_cell size;   // How many cells there are along each axis. A grid's y is 1.
  float cell;     // The edge of one, in metres.
  kp_vec3 origin; // The lowest corner of the first. A grid's floor is at its height.
  // The cells were filled from geometry, so a real body may stand in the rim of a blocked one, and
  // the ends of a path may move a cell further to get out.
  bool conservative;
} kp_cell_layout;

// Each is KP_MISUSE for a space that is neither a grid nor voxels.
KP_API kp_status kp_cells_get_layout(const kp_space *space, kp_cell_layout *layout,
                                     kp_error *error);

// The middle of a cell, which in a grid is on the floor. KP_MISUSE for a cell outside the space.
KP_API kp_status kp_cells_center(const kp_space *space, kp_cell cell, kp_vec3 *center,
                                 kp_error *error);

// The cell that holds a point. Fails with "outside".
KP_API kp_status kp_cells_locate(const kp_space *space, kp_vec3 point, kp_cell *cell,
                                 kp_error *error);

#endif
