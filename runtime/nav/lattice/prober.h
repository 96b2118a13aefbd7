// Asks a world whether its static geometry reaches into a box, for the grid and voxel bakers.
#ifndef KP_NAV_LATTICE_PROBER_H
#define KP_NAV_LATTICE_PROBER_H

#include "kipup/collision/query.h"
#include "kipup/nav/bake.h"
#include "nav/lattice/lattice.h"

typedef struct kp_prober {
  kp_world *world;
  kp_filter filter;
  float skin; // Geometry that comes no further into a box than this only touches it.
} kp_prober;

// Checks the bake, and gives the layout of its cells.
kp_status kp_bake_layout(const kp_cell_bake *bake, bool flat, kp_cell_layout *layout,
                         kp_error *error);
kp_prober kp_prober_make(kp_world *world, const kp_cell_bake *bake, const kp_cell_space *cells);

// Whether any geometry is in the box or touches it.
bool kp_prober_touches(const kp_prober *prober, kp_bounds box);

// Whether a solid reaches into the box, or a surface does or lies on one of its lower faces.
bool kp_prober_enters(const kp_prober *prober, kp_bounds box);

#endif
