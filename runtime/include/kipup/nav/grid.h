// A grid: one level floor of square cells, for bodies of any size.
//
// Moves are to the 8 neighbours, and a diagonal needs both side cells free. All round the grid is
// wall. A path ignores the height of its ends, and lies on the floor.
#ifndef KIPUP_NAV_GRID_H
#define KIPUP_NAV_GRID_H

#include <stddef.h>

#include "kipup/nav/cells.h"

#define KP_MAX_GRID_SIDE 4096
#define KP_MAX_GRID_WEIGHT 255
#define KP_MAX_HEADROOM 655.0F

typedef enum kp_terrain {
  KP_TERRAIN_FLOOR,
  KP_TERRAIN_WALL,
  KP_TERRAIN_PIT,      // No floor: only a flier crosses it.
  KP_TERRAIN_UNLOADED, // Unknown, and never taken for free.
  KP_TERRAIN_COUNT,
} kp_terrain;

typedef struct kp_grid_cell {
  kp_terrain terrain;
  kp_area area;
  int weight;     // From 1. Multiplies the cost of the area.
  float headroom; // Rounded down to a centimetre. Past KP_MAX_HEADROOM there is no ceiling.
} kp_grid_cell;

// Plain ground under the open sky.
KP_API kp_grid_cell kp_grid_cell_defaults(void);

// A grid of plain ground, which the caller releases.
KP_API kp_status kp_grid_create(const kp_cell_layout *layout, kp_space **grid, kp_error *error);

// Reads a Moving AI map, or bare rows of its letters; the layout's size is not read. Fails with
// "malformed" or "too_large", naming the line.
//
//   . G  ground     S  mud    W  water    1 to 9  ground of that weight
//   # @ O T  wall   _  pit    ?  not loaded
KP_API kp_status kp_grid_parse(const char *text, size_t size, const kp_cell_layout *layout,
                               kp_space **grid, kp_error *error);

KP_API kp_status kp_grid_get(const kp_space *grid, kp_cell at, kp_grid_cell *cell, kp_error *error);

// The fields of a cell that an edit writes.
typedef enum kp_grid_field {
  KP_GRID_TERRAIN = 1,
  KP_GRID_AREA = 2,
  KP_GRID_WEIGHT = 4,
  KP_GRID_HEADROOM = 8,
  KP_GRID_ALL_FIELDS = 15,
} kp_grid_field;

// Writes a set of fields in every cell of a box, which must lie within the grid.
KP_API kp_status kp_grid_fill(kp_space *grid, kp_cell_box box, const kp_grid_cell *cell,
                              uint32_t fields, kp_error *error);

// Copies all of another grid in, with its first cell at `at`. This is how a region is loaded.
KP_API kp_status kp_grid_paste(kp_space *grid, kp_cell at, const kp_space *source, kp_error *error);

// Covers the cells whose terrain is in `terrains`, a mask of 1 << terrain, with a few boxes that
// do not overlap: walls to raise as bodies, say. Writes up to `capacity`, and counts them all.
KP_API kp_status kp_grid_boxes(const kp_space *grid, uint32_t terrains, kp_cell_box *boxes,
                               int capacity, int *count, kp_error *error);

// The cells as bytes, without the layout or the obstacles. Writes up to `capacity`, and gives the
// size of them all. Unpacking fails with "malformed".
KP_API kp_status kp_grid_pack(const kp_space *grid, void *bytes, size_t capacity, size_t *size,
                              kp_error *error);
KP_API kp_status kp_grid_unpack(const char *bytes, size_t size, const kp_cell_layout *layout,
                                kp_space **grid, kp_error *error);

#endif
