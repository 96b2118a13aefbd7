#include "nav/lattice/prober.h"

#include "base/bounds.h"
#include "base/error.h"

#define LEAST_SKIN 2e-4F

// Bounds that were meant to end on a cell's edge may pass it by a rounding error.
#define SIZE_TOLERANCE 1e-3

kp_cell_bake kp_cell_bake_defaults(void) { return (kp_cell_bake){.cell = 1, .step = 0.35F}; }

static int cells_across(float lower, float upper, float cell) {
  return (int)ceil(((double)upper - lower) / cell - SIZE_TOLERANCE);
}

kp_status kp_bake_layout(const kp_cell_bake *bake, bool flat, kp_cell_layout *layout,
                         kp_error *error) {
  kp_vec3 lower = bake->region.lower;
  kp_vec3 upper = bake->region.upper;
  KP_TRY(kp_check_vector("the region's lower corner", lower, error));
  KP_TRY(kp_check_vector("the region's upper corner", upper, error));
  KP_TRY(kp_check_range("cell", bake->cell, 0.01F, 1000, error));
  KP_TRY(kp_check_range("step", bake->step, 0, 100, error));
  kp_cell size = {cells_across(lower.x, upper.x, bake->cell),
                  flat ? 1 : cells_across(lower.y, upper.y, bake->cell),
                  cells_across(lower.z, upper.z, bake->cell)};
  *layout = (kp_cell_layout){size, bake->cell, lower, .conservative = true};
  return KP_OK;
}

kp_prober kp_prober_make(kp_world *world, const kp_cell_bake *bake, const kp_cell_space *cells) {
  return (kp_prober){world,
                     {bake->layers, KP_STATIC_BODIES, .triggers = KP_TRIGGERS_IGNORE},
                     LEAST_SKIN + (float)cells->slack * bake->cell};
}

static int overlap(const kp_prober *prober, kp_bounds box, kp_hits *hits) {
  kp_world_overlap_box(prober->world, kp_bounds_center(box), kp_subtract(box.upper, box.lower),
                       KP_IDENTITY, &prober->filter, hits, NULL);
  return hits->total;
}

bool kp_prober_touches(const kp_prober *prober, kp_bounds box) {
  return overlap(prober, kp_bounds_grown(box, prober->skin), &(kp_hits){0}) > 0;
}

bool kp_prober_enters(const kp_prober *prober, kp_bounds box) {
  kp_bounds inner = kp_bounds_grown(box, -prober->skin);
  kp_bounds shifted = {kp_bounds_grown(box, prober->skin).lower, inner.upper};
  if (overlap(prober, shifted, &(kp_hits){0}) == 0) return false;
  if (overlap(prober, inner, &(kp_hits){0}) > 0) return true;
  kp_hit found[32];
  kp_hits hits = {found, .capacity = KP_COUNT_OF(found)};
  overlap(prober, shifted, &hits);
  for (int i = 0; i < hits.count; i++) {
    if (found[i].triangle >= 0) return true;
  }
  return hits.total > hits.count;
}
