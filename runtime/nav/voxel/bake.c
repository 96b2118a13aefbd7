// Fills voxels from a world's static bodies, halving each box that is neither empty nor solid.
#include "base/bounds.h"
#include "base/error.h"
#include "nav/lattice/prober.h"
#include "nav/voxel/voxels.h"

typedef struct voxel_baker {
  kp_prober prober;
  kp_voxels *voxels;
  kp_shape *speck; // How deep it lies in a body is how far that body reaches all round it.
} voxel_baker;

static bool is_buried(const voxel_baker *baker, kp_bounds bounds) {
  kp_hit deepest;
  kp_hits hits = {&deepest, .capacity = 1};
  kp_transform center = {kp_bounds_center(bounds), KP_IDENTITY};
  kp_world_penetrations(baker->prober.world, baker->speck, center, &baker->prober.filter, &hits,
                        NULL);
  return hits.count > 0 && deepest.depth > kp_distance(center.position, bounds.upper);
}

static kp_status fill(const voxel_baker *baker, kp_cell_box box, kp_error *error) {
  kp_bounds bounds = kp_cell_box_bounds(&baker->voxels->cells, box);
  int64_t count = kp_cell_count(kp_cell_box_size(box));
  if (!(count == 1 ? kp_prober_enters : kp_prober_touches)(&baker->prober, bounds)) return KP_OK;
  if (count == 1 || (count >= 8 && is_buried(baker, bounds))) {
    return kp_voxels_add_solid(baker->voxels, box, error);
  }
  kp_cell_box halves[2];
  kp_cell_box_halve(box, halves);
  KP_TRY(fill(baker, halves[0], error));
  return fill(baker, halves[1], error);
}

kp_status kp_world_bake_voxels(kp_world *world, const kp_cell_bake *bake, kp_space **voxels,
                               kp_error *error) {
  kp_cell_layout layout;
  KP_TRY(kp_bake_layout(bake, false, &layout, error));
  kp_space *made;
  KP_TRY(kp_voxels_create(&layout, bake->medium, &made, error));
  voxel_baker baker = {kp_prober_make(world, bake, (kp_cell_space *)made), (kp_voxels *)made, NULL};
  kp_status status = kp_shape_create_sphere(KP_MIN_SIZE, &baker.speck, error);
  if (status == KP_OK) status = fill(&baker, kp_all_cells(layout.size), error);
  kp_shape_release(baker.speck);
  return kp_space_hand_over(made, status, voxels);
}
