// Keeps the regions of a grid's layer. A diagonal move needs both of its sides free, so nodes are
// joined exactly if straight moves join them.
#include <string.h>

#include "nav/grid/grid.h"

// Either may be 0 for none.
static uint32_t merge(const kp_labelling *regions, uint32_t root, uint32_t label) {
  if (!label || label == root) return root;
  return kp_forest_join(regions->parents, root ? root : label, label);
}

static void open_node(kp_grid_layer *layer, int node) {
  kp_labelling *regions = &layer->regions;
  uint32_t *label = &regions->labels[node];
  uint32_t root = merge(regions, merge(regions, 0, label[-1]), label[-layer->stride]);
  root = merge(regions, merge(regions, root, label[1]), label[layer->stride]);
  *label = root ? root : kp_labelling_new_label(regions);
}

static int node_count(const kp_grid_layer *layer) { return layer->stride * (layer->size.z + 2); }

void kp_grid_label_regions(kp_grid_layer *layer) {
  memset(layer->regions.labels, 0, node_count(layer) * sizeof(uint32_t));
  kp_labelling_reset(&layer->regions);
  for (int node = 0, count = node_count(layer); node < count; node++) {
    if (layer->fits[node]) open_node(layer, node);
  }
}

static void find_neighbours(const void *graph, uint32_t node, uint32_t **neighbours) {
  int stride = ((const kp_grid_layer *)graph)->stride;
  const uint32_t found[4] = {node - 1, node + 1, node - stride, node + stride};
  memcpy(arraddnptr(*neighbours, 4), found, sizeof found);
}

void kp_grid_mend_regions(kp_grid_layer *layer) {
  kp_labelling *regions = &layer->regions;
  if (kp_array_count(regions->parents) > node_count(layer)) {
    kp_grid_label_regions(layer);
    return;
  }
  for (int i = 0; i < kp_array_count(layer->opened); i++) open_node(layer, layer->opened[i]);
  for (int i = 0; i < kp_array_count(layer->closed); i++) regions->labels[layer->closed[i]] = 0;
  const int steps[4] = {-1, 1, -layer->stride, layer->stride};
  for (int i = 0; i < kp_array_count(layer->closed); i++) {
    for (int side = 0; side < 4; side++)
      kp_labelling_doubt(regions, layer->closed[i] + steps[side]);
  }
  kp_labelling_split(regions, find_neighbours, layer);
}

uint32_t kp_grid_region(const kp_lattice *lattice, kp_cell node) {
  const kp_grid_layer *layer = lattice->layer;
  return kp_region_of(&layer->regions, kp_node_index(layer, node.x, node.z));
}
