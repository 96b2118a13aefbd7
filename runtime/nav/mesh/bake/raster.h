// A tile of the level, sampled along the vertical lines of a lattice. It knows no profile, so the
// bakes for several share it.
//
// Places in plan are in cells, from the first column of the window. Heights are in metres.
#ifndef KP_NAV_MESH_BAKE_RASTER_H
#define KP_NAV_MESH_BAKE_RASTER_H

#include "nav/mesh/bake/level.h"
#include "nav/mesh/tile.h"

typedef struct kp_face {
  kp_plan corners[3];
  float heights[3];
  float low, high;
  float rise_x, rise_z; // Per cell. Huge for a wall.
  bool upward, solid;
} kp_face;

// Where a column passes through a face.
typedef struct kp_crossing {
  float height;
  int face;
  int below; // The next crossing down, or -1.
} kp_crossing;

// The tile and a border, which holds all that can affect the tile.
typedef struct kp_window {
  double cell;
  int first_x, first_z; // In the lattice.
  int border;           // The tile's own columns are `border` to `border + cells`, both included.
  int cells;
  int side; // In columns.
} kp_window;

typedef struct kp_raster {
  kp_window window;
  kp_face *faces;
  kp_crossing *crossings;
  int *tops; // The highest crossing of each column, row after row, or -1.
} kp_raster;

// Reuses the raster's memory. KP_MISUSE past KP_MAX_BAKE_SURFACES.
kp_status kp_raster_fill(kp_raster *raster, kp_window window, kp_nearby nearby, kp_error *error);
void kp_raster_free(kp_raster *raster);

static inline kp_plan kp_window_to_world(const kp_window *window, kp_plan place) {
  return (kp_plan){(place.x + window->first_x + KP_LATTICE_ORIGIN.x) * window->cell,
                   (place.z + window->first_z + KP_LATTICE_ORIGIN.z) * window->cell};
}

static inline double kp_face_height(const kp_face *face, kp_plan place) {
  kp_plan offset = kp_plan_minus(place, face->corners[0]);
  return face->heights[0] + offset.x * face->rise_x + offset.z * face->rise_z;
}

#endif
