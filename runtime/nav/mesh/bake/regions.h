// Splits the free ground of a tile into regions that do not lie above themselves, and outlines
// each.
#ifndef KP_NAV_MESH_BAKE_REGIONS_H
#define KP_NAV_MESH_BAKE_REGIONS_H

#include "nav/mesh/bake/field.h"
#include "nav/mesh/bake/outline.h"

// A region's relief has a sample for every second column.
enum { KP_RELIEF_STRIDE = 2 };

// A row of squares of the lattice that are joined by free ground.
typedef struct kp_run {
  int first, length; // The spot at its north-west corner, and its number of squares.
  int region, refused_by;
} kp_run;

typedef struct kp_claim {
  int region, spot;
} kp_claim;

typedef struct kp_regions {
  kp_field *field;
  kp_run *runs;
  int next_run;

  // The present region.
  int number;
  int *members;     // Its runs.
  kp_claim *claims; // By column: the spots at the corners of its squares.
  kp_trace trace;

  struct kp_segment *segments;
  int *segment_from;
} kp_regions;

// Reuses the memory of `regions`.
void kp_regions_begin(kp_regions *regions, kp_field *field);

// Moves to the next region. False if there is none.
bool kp_regions_next(kp_regions *regions);

void kp_regions_free(kp_regions *regions);

// The present region's spot in a column, or NULL.
static inline const kp_spot *kp_region_spot(const kp_regions *regions, int x, int z) {
  kp_claim claim = regions->claims[z * regions->field->raster->window.side + x];
  return claim.region == regions->number ? &regions->field->spots[claim.spot] : NULL;
}

#endif
