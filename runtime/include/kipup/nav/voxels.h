// Voxels: a sparse volume to fly or swim through.
//
// Moves are to the 26 neighbours, and every voxel in a move's bounding box must be free. All round
// the volume is solid. A body is an upright capsule, and a position is its centre.
#ifndef KIPUP_NAV_VOXELS_H
#define KIPUP_NAV_VOXELS_H

#include <stddef.h>

#include "kipup/nav/cells.h"

#define KP_MAX_VOXELS_WIDE 2048 // Along x and z.
#define KP_MAX_VOXELS_HIGH 1024

// In voxels. A larger body fails with "profile", and needs a space with larger cells.
#define KP_MAX_VOXEL_BODY_WIDTH 40
#define KP_MAX_VOXEL_BODY_HEIGHT 120

// What fills the free voxels. Water serves only a body that swims. Air serves any that asks, but
// in a joined space only a flier comes in through a portal.
typedef enum kp_medium { KP_MEDIUM_AIR, KP_MEDIUM_WATER } kp_medium;

typedef enum kp_voxel {
  KP_VOXEL_FREE,
  KP_VOXEL_SOLID,
  KP_VOXEL_UNLOADED, // Unknown, and never taken for free.
} kp_voxel;

// A volume of free voxels, which the caller releases.
KP_API kp_status kp_voxels_create(const kp_cell_layout *layout, kp_medium medium, kp_space **voxels,
                                  kp_error *error);

// Reads a Moving AI voxel map: "voxel X Y Z", and then "x y z" for each solid voxel. The layout's
// size is not read. Fails with "malformed" or "too_large", naming the line.
KP_API kp_status kp_voxels_parse(const char *text, size_t size, const kp_cell_layout *layout,
                                 kp_medium medium, kp_space **voxels, kp_error *error);

KP_API kp_status kp_voxels_get_medium(const kp_space *voxels, kp_medium *medium, kp_error *error);
KP_API kp_status kp_voxels_get(const kp_space *voxels, kp_cell at, kp_voxel *voxel,
                               kp_error *error);

// The box must lie within the volume.
KP_API kp_status kp_voxels_fill(kp_space *voxels, kp_cell_box box, kp_voxel voxel, kp_error *error);

// Copies all of another volume in, with its first voxel at `at`. This is how a region is loaded.
KP_API kp_status kp_voxels_paste(kp_space *voxels, kp_cell at, const kp_space *source,
                                 kp_error *error);

// As kp_grid_pack and kp_grid_unpack.
KP_API kp_status kp_voxels_pack(const kp_space *voxels, void *bytes, size_t capacity, size_t *size,
                                kp_error *error);
KP_API kp_status kp_voxels_unpack(const char *bytes, size_t size, const kp_cell_layout *layout,
                                  kp_medium medium, kp_space **voxels, kp_error *error);

#endif
