// Keeps the regions of a voxel layer, as a graph of its bricks' parts. A brick that changes gets
// new parts, so the work follows the change and not the space.
#include "nav/voxel/voxels.h"

// Labels last for this many more than there are parts, which spreads the cost of labelling afresh
// over thousands of changes.
enum { SPARE_LABELS = 1 << 16, LABELS_A_PART = 4 };

// Past this many changed bricks, and an eighth of all, labelling afresh is the quicker.
enum { MOST_MENDED = 16 };

// The even sides face back along an axis. Gives the brick there, or -1 at the edge of the space.
static int brick_beside(const kp_voxel_layer *layer, kp_cell brick, int side) {
  int *along[3] = {&brick.x, &brick.y, &brick.z};
  const int sizes[3] = {layer->across.x, layer->across.y, layer->across.z};
  *along[side / 2] += side % 2 ? 1 : -1;
  bool inside = *along[side / 2] >= 0 && *along[side / 2] < sizes[side / 2];
  return inside ? kp_brick_index(layer->across, brick) : -1;
}

// What the visitors of a face's contacts need.
typedef struct contacts {
  const kp_labelling *regions; // To join the parts in.
  uint32_t part, **neighbours; // Or a part, and where to list those that touch it.
  uint32_t firsts[2];          // The first parts of the bricks before and after the face.
} contacts;

enum { EVERY_SIDE = 1, BACK_SIDES = 2 };

static void visit_sides(const kp_voxel_layer *layer, int index, int side_step,
                        kp_part_visitor *visit, contacts context) {
  kp_cell brick = kp_brick_at(layer->across, index);
  for (int side = 0; side < 6; side += side_step) {
    int other = brick_beside(layer, brick, side);
    if (other < 0) continue;
    int before = kp_least(index, other);
    int after = kp_most(index, other);
    context.firsts[0] = layer->first_parts[before];
    context.firsts[1] = layer->first_parts[after];
    kp_bricks_visit_contacts(layer->bricks[before], layer->bricks[after], side / 2, visit,
                             &context);
  }
}

static void join_parts(void *context, int before, int after) {
  const contacts *face = context;
  const uint32_t *labels = face->regions->labels;
  kp_forest_join(face->regions->parents, labels[face->firsts[0] + before],
                 labels[face->firsts[1] + after]);
}

static void add_neighbour(void *context, int before, int after) {
  const contacts *face = context;
  if (face->firsts[0] + before == face->part) arrput(*face->neighbours, face->firsts[1] + after);
  if (face->firsts[1] + after == face->part) arrput(*face->neighbours, face->firsts[0] + before);
}

static void find_neighbours(const void *graph, uint32_t part, uint32_t **neighbours) {
  const kp_voxel_layer *layer = graph;
  visit_sides(layer, (int)layer->owners[part], EVERY_SIDE, add_neighbour,
              (contacts){.part = part, .neighbours = neighbours});
}

static void add_parts(kp_voxel_layer *layer, uint32_t index) {
  layer->first_parts[index] = kp_array_count(layer->owners);
  for (int part = 0; part < layer->bricks[index]->part_count; part++) {
    arrput(layer->owners, index);
    arrput(layer->regions.labels, kp_labelling_new_label(&layer->regions));
  }
}

static void label_all(kp_voxel_layer *layer) {
  kp_labelling_reset(&layer->regions);
  kp_array_clear(layer->regions.labels);
  kp_array_clear(layer->owners);
  for (int index = 0; index < kp_cell_count(layer->across); index++) {
    add_parts(layer, index);
    visit_sides(layer, index, BACK_SIDES, join_parts, (contacts){.regions = &layer->regions});
  }
  layer->most_labels = SPARE_LABELS + LABELS_A_PART * (int64_t)kp_array_count(layer->owners);
}

static void doubt_parts(kp_voxel_layer *layer, int index) {
  for (int part = 0; index >= 0 && part < layer->bricks[index]->part_count; part++) {
    kp_labelling_doubt(&layer->regions, layer->first_parts[index] + part);
  }
}

void kp_voxels_mend_regions(kp_voxel_layer *layer, const uint32_t *changed, int count) {
  if (count > MOST_MENDED + kp_cell_count(layer->across) / 8 ||
      kp_array_count(layer->regions.parents) >= layer->most_labels) {
    label_all(layer);
    return;
  }
  for (int i = 0; i < count; i++) add_parts(layer, changed[i]);
  for (int i = 0; i < count; i++) {
    int index = (int)changed[i];
    visit_sides(layer, index, EVERY_SIDE, join_parts, (contacts){.regions = &layer->regions});
    doubt_parts(layer, index);
    kp_cell brick = kp_brick_at(layer->across, index);
    for (int side = 0; side < 6; side++) doubt_parts(layer, brick_beside(layer, brick, side));
  }
  kp_labelling_split(&layer->regions, find_neighbours, layer);
}

static uint32_t region_of(const kp_voxel_layer *layer, int index, int part) {
  return kp_region_of(&layer->regions, layer->first_parts[index] + part);
}

uint32_t kp_voxels_region(const kp_lattice *lattice, kp_cell node) {
  const kp_voxel_layer *layer = lattice->layer;
  int index = kp_brick_index(layer->across, kp_brick_of(node));
  int part =
      kp_brick_part_at(layer->bricks[index], (kp_cell){node.x & 15, node.y & 15, node.z & 15});
  return part < 0 ? 0 : region_of(layer, index, part);
}

bool kp_voxels_may_hold(const kp_lattice *lattice, kp_cell_box box, uint32_t region) {
  const kp_voxel_layer *layer = lattice->layer;
  if (!kp_cell_equals(kp_brick_of(box.lower), kp_brick_of(box.upper))) return true;
  int index = kp_brick_index(layer->across, kp_brick_of(box.lower));
  for (int part = 0; part < layer->bricks[index]->part_count; part++) {
    if (!region || region == region_of(layer, index, part)) return true;
  }
  return false;
}
