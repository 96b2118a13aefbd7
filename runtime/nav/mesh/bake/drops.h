// Finds the low ledges that a body can step down from, though not up.
#ifndef KP_NAV_MESH_BAKE_DROPS_H
#define KP_NAV_MESH_BAKE_DROPS_H

#include "nav/mesh/bake/field.h"

// How far from a tile, in metres, a triangle can affect its drops.
double kp_drops_reach(const kp_bake_settings *settings, const kp_profile *profile);

// Adds the drops that start on the walls of the tile's `baked` sheet.
void kp_find_drops(const kp_field *field, kp_nearby nearby, const kp_bake_settings *settings,
                   const kp_profile *profile, kp_tile *tile);

#endif
