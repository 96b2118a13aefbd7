// Labels the connected regions of a layer, so that an unreachable goal needs no search.
//
// A diagonal move needs both of its sides free, so nodes are joined exactly if straight moves join
// them. Opening a node can only merge regions. Closing one may split its region: floods race out
// from the nodes round it, merging where they meet, and one that runs dry has found a piece that
// broke off. The last flood keeps the old label, so the work follows the smaller pieces.
#include <stdlib.h>
#include <string.h>

#include "nav/forest.h"
#include "nav/grid/grid.h"

static uint32_t root_of(const kp_grid_regions *regions, uint32_t label) {
  return kp_forest_root(regions->parents, label);
}

static uint32_t new_label(kp_grid_regions *regions) {
  uint32_t label = kp_array_count(regions->parents);
  arrput(regions->parents, label);
  return label;
}

// The older root stays one. Either may be 0 for none.
static uint32_t merge(const kp_grid_regions *regions, uint32_t root, uint32_t label) {
  if (!label || label == root) return root;
  return kp_forest_join(regions->parents, root ? root : label, label);
}

static void open_node(kp_grid_layer *layer, int node) {
  kp_grid_regions *regions = &layer->regions;
  uint32_t *label = &regions->labels[node];
  uint32_t root = merge(regions, merge(regions, 0, label[-1]), label[-layer->stride]);
  root = merge(regions, merge(regions, root, label[1]), label[layer->stride]);
  *label = root ? root : new_label(regions);
}

static int node_count(const kp_grid_layer *layer) { return layer->stride * (layer->size.z + 2); }

void kp_regions_label_all(kp_grid_layer *layer) {
  memset(layer->regions.labels, 0, node_count(layer) * sizeof(uint32_t));
  kp_array_clear(layer->regions.parents);
  new_label(&layer->regions);
  for (int node = 0, count = node_count(layer); node < count; node++) {
    if (layer->fits[node]) open_node(layer, node);
  }
}

// Each flood has a new label, from `first` on, and counts its queued nodes in `pending`.
typedef struct flood_race {
  kp_grid_regions *regions;
  uint32_t first;
  int floods; // Those still running.
} flood_race;

static int *pending_of(const flood_race *race, uint32_t flood) {
  return &race->regions->pending[flood - race->first];
}

static void claim(flood_race *race, int node, uint32_t flood) {
  race->regions->labels[node] = flood;
  arrput(race->regions->queue, node);
  ++*pending_of(race, flood);
}

static void spread(flood_race *race, int node, int stride) {
  kp_grid_regions *regions = race->regions;
  uint32_t flood = root_of(regions, regions->labels[node]);
  const int neighbours[4] = {node - 1, node + 1, node - stride, node + stride};
  for (int i = 0; i < 4; i++) {
    uint32_t label = regions->labels[neighbours[i]];
    if (label && label < race->first) claim(race, neighbours[i], flood);
    uint32_t other = label < race->first ? flood : root_of(regions, label);
    if (other == flood) continue;
    int pending = *pending_of(race, flood) + *pending_of(race, other);
    flood = merge(regions, flood, other);
    *pending_of(race, flood) = pending;
    race->floods--;
  }
  if (--*pending_of(race, flood) == 0) race->floods--;
}

// The seeds are the nodes of one old region that lie beside a closed one.
static void split(kp_grid_layer *layer, const uint64_t *seeds, int count) {
  kp_grid_regions *regions = &layer->regions;
  flood_race race = {regions, kp_array_count(regions->parents), 0};
  kp_array_clear(regions->queue);
  kp_array_clear(regions->pending);
  for (int i = 0; i < count; i++) {
    int node = (int)(uint32_t)seeds[i];
    if (regions->labels[node] >= race.first) continue;
    arrput(regions->pending, 0);
    claim(&race, node, new_label(regions));
    race.floods++;
  }
  int next = 0;
  while (race.floods > 1) spread(&race, regions->queue[next++], layer->stride);
  if (race.floods == 1) merge(regions, seeds[0] >> 32, regions->labels[regions->queue[next]]);
}

static int compare_seeds(const void *a, const void *b) {
  uint64_t first = *(const uint64_t *)a;
  uint64_t second = *(const uint64_t *)b;
  return (first > second) - (first < second);
}

// Each is a region above a node, so that sorting groups them by region.
static uint64_t *find_seeds(const kp_grid_layer *layer) {
  uint64_t *seeds = NULL;
  for (int i = 0; i < kp_array_count(layer->closed); i++) {
    int node = layer->closed[i];
    const int neighbours[4] = {node - 1, node + 1, node - layer->stride, node + layer->stride};
    for (int side = 0; side < 4; side++) {
      uint64_t region = root_of(&layer->regions, layer->regions.labels[neighbours[side]]);
      if (region) arrput(seeds, region << 32 | neighbours[side]);
    }
  }
  if (seeds) qsort(seeds, arrlenu(seeds), sizeof *seeds, compare_seeds);
  return seeds;
}

void kp_regions_update(kp_grid_layer *layer) {
  // Races use labels up, and labelling afresh gets them back.
  if (kp_array_count(layer->regions.parents) > node_count(layer)) {
    kp_regions_label_all(layer);
    return;
  }
  for (int i = 0; i < kp_array_count(layer->opened); i++) open_node(layer, layer->opened[i]);
  for (int i = 0; i < kp_array_count(layer->closed); i++) {
    layer->regions.labels[layer->closed[i]] = 0;
  }
  uint64_t *seeds = find_seeds(layer);
  for (int first = 0, end = 0; first < kp_array_count(seeds); first = end) {
    while (end < kp_array_count(seeds) && seeds[end] >> 32 == seeds[first] >> 32) end++;
    split(layer, seeds + first, end - first);
  }
  arrfree(seeds);
}

uint32_t kp_grid_region(const kp_lattice *lattice, kp_cell node) {
  const kp_grid_layer *layer = lattice->layer;
  return root_of(&layer->regions, layer->regions.labels[kp_node_index(layer, node.x, node.z)]);
}
