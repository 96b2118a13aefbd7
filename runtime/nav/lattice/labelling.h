// Labels for the connected regions of a graph that changes, so that an unreachable goal needs no
// search.
//
// A new link can only merge regions. Taking one away may split its region: floods race out from the
// nodes round the change, merging where they meet, and one that runs dry has found a piece that
// broke off. The last flood keeps the old label, so the work follows the smaller pieces.
#ifndef KP_NAV_LATTICE_LABELLING_H
#define KP_NAV_LATTICE_LABELLING_H

#include "base/array.h"
#include "nav/forest.h"

typedef struct kp_labelling {
  uint32_t *labels;  // For each node, or 0 for one that is not in the graph. Its owner's memory.
  uint32_t *parents; // A union-find forest over the labels.
  uint64_t *seeds;   // The nodes in doubt.
  uint32_t *queue, *neighbours;
  int *pending;
} kp_labelling;

// Adds a node's neighbours to a growable array. It may repeat them, or give some with no label.
typedef void kp_neighbour_finder(const void *graph, uint32_t node, uint32_t **neighbours);

// Forgets every label that has been given out. Splitting uses labels up, and this gets them back.
void kp_labelling_reset(kp_labelling *regions);
void kp_labelling_free(kp_labelling *regions);

// Names a node that may have been cut off from others of its region. Each piece of a region that
// has come apart must have one.
static inline void kp_labelling_doubt(kp_labelling *regions, uint32_t node) {
  if (regions->labels[node]) arrput(regions->seeds, node);
}

// Settles every doubt. All that is joined must already be in one region.
void kp_labelling_split(kp_labelling *regions, kp_neighbour_finder *find, const void *graph);

static inline uint32_t kp_labelling_new_label(kp_labelling *regions) {
  uint32_t label = kp_array_count(regions->parents);
  arrput(regions->parents, label);
  return label;
}

// Equal for two nodes exactly if they are joined, and 0 for a node with no label.
static inline uint32_t kp_region_of(const kp_labelling *regions, uint32_t node) {
  return kp_forest_root(regions->parents, regions->labels[node]);
}

#endif
