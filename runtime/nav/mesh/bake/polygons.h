// Turns the regions of a field into the polygons of a tile.
#ifndef KP_NAV_MESH_BAKE_POLYGONS_H
#define KP_NAV_MESH_BAKE_POLYGONS_H

#include "nav/mesh/bake/regions.h"
#include "nav/mesh/tile.h"

// Adds every region that is left to the tile's `baked` sheet.
kp_status kp_regions_make_polygons(kp_regions *regions, const kp_bake_settings *settings,
                                   kp_tile *tile, kp_error *error);

#endif
