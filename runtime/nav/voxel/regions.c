// Labels the connected regions of a voxel layer, so that an unreachable goal needs no search. Each
// brick joins its own runs of nodes into parts, and the layer joins parts across bricks' faces.
#include "nav/forest.h"
#include "nav/voxel/voxels.h"

enum { ROWS = 256, MOST_RUNS = ROWS * 8 };

static unsigned row_of(const kp_fit_brick *brick, int row) {
  return brick->rows[(row >> 4) + 1][(row & 15) + 1] >> 1 & 0xFFFF;
}

static unsigned starts_of(unsigned bits) { return bits & ~(bits << 1); }

static int count_bits(unsigned bits) {
  int count = 0;
  for (; bits; bits &= bits - 1) count++;
  return count;
}

// The number of the run that holds x, among those of its row.
static int run_at(unsigned bits, int x) {
  return count_bits(starts_of(bits) & ((2U << x) - 1)) - 1;
}

static void join_rows(const kp_fit_brick *brick, const uint16_t *first_runs, uint32_t *parents,
                      int row, int other) {
  unsigned bits = row_of(brick, row);
  unsigned other_bits = row_of(brick, other);
  for (unsigned shared = starts_of(bits & other_bits); shared; shared &= shared - 1) {
    int x = __builtin_ctz(shared);
    kp_forest_join(parents, first_runs[row] + run_at(bits, x),
                   first_runs[other] + run_at(other_bits, x));
  }
}

void kp_brick_find_parts(kp_fit_brick *brick) {
  uint16_t table[ROWS + MOST_RUNS];
  uint32_t parents[MOST_RUNS];
  uint32_t runs = 0;
  for (int row = 0; row < ROWS; row++) {
    table[row] = runs;
    for (int i = count_bits(starts_of(row_of(brick, row))); i > 0; i--, runs++)
      parents[runs] = runs;
    if (row & 15) join_rows(brick, table, parents, row, row - 1);
    if (row >> 4) join_rows(brick, table, parents, row, row - 16);
  }
  for (uint32_t run = 0; run < runs; run++) {
    uint32_t root = kp_forest_root(parents, run);
    table[ROWS + run] = root == run ? brick->part_count++ : table[ROWS + root];
  }
  for (uint32_t i = 0; brick->part_count > 1 && i < ROWS + runs; i++)
    arrput(brick->parts, table[i]);
}

// The part of a node, counted from the brick's corner; -1 where the body does not fit.
static int part_at(const kp_fit_brick *brick, kp_cell node) {
  int row = node.z << 4 | node.y;
  unsigned bits = row_of(brick, row);
  if (!(bits >> node.x & 1)) return -1;
  return brick->parts ? brick->parts[ROWS + brick->parts[row] + run_at(bits, node.x)] : 0;
}

// Two bricks that share a face, and the pair of their parts that was joined last.
typedef struct brick_pair {
  uint32_t *parents;
  const kp_fit_brick *bricks[2];
  uint32_t first_parts[2];
  int joined[2];
} brick_pair;

// False once the bricks have nothing more to join.
static bool join_nodes(brick_pair *pair, kp_cell node, kp_cell other_node) {
  int part = part_at(pair->bricks[0], node);
  int other = part_at(pair->bricks[1], other_node);
  if (part == pair->joined[0] && other == pair->joined[1]) return true;
  pair->joined[0] = part;
  pair->joined[1] = other;
  kp_forest_join(pair->parents, pair->first_parts[0] + part, pair->first_parts[1] + other);
  return pair->bricks[0]->parts || pair->bricks[1]->parts;
}

// The first brick's apron shows the last nodes of the one before it.
static void join_along_x(brick_pair *pair) {
  for (int row = 0; row < ROWS; row++) {
    int y = row & 15;
    int z = row >> 4;
    if ((pair->bricks[0]->rows[z + 1][y + 1] & 3) != 3) continue;
    if (!join_nodes(pair, (kp_cell){0, y, z}, (kp_cell){15, y, z})) return;
  }
}

static void join_across_rows(brick_pair *pair, bool along_y) {
  for (int line = 0; line < 16; line++) {
    kp_cell node = along_y ? (kp_cell){0, 0, line} : (kp_cell){0, line, 0};
    kp_cell other = along_y ? (kp_cell){0, 15, line} : (kp_cell){0, line, 15};
    unsigned shared = row_of(pair->bricks[0], node.z << 4 | node.y) &
                      row_of(pair->bricks[1], other.z << 4 | other.y);
    for (unsigned starts = starts_of(shared); starts; starts &= starts - 1) {
      node.x = other.x = __builtin_ctz(starts);
      if (!join_nodes(pair, node, other)) return;
    }
  }
}

// Joins a brick to the one before it along an axis.
static void join_bricks(kp_voxel_layer *layer, int index, int before, int axis) {
  brick_pair pair = {layer->parents,
                     {layer->bricks[index], layer->bricks[before]},
                     {layer->first_parts[index], layer->first_parts[before]},
                     {-1, -1}};
  if (!pair.bricks[0]->part_count || !pair.bricks[1]->part_count) return;
  if (pair.bricks[0] == &layer->open && pair.bricks[1] == &layer->open) {
    kp_forest_join(pair.parents, pair.first_parts[0], pair.first_parts[1]);
  } else if (axis == 0) {
    join_along_x(&pair);
  } else {
    join_across_rows(&pair, axis == 1);
  }
}

static void join_all(kp_voxel_layer *layer) {
  kp_cell across = layer->across;
  kp_array_clear(layer->parents);
  KP_FOR_CELLS(brick, kp_all_cells(across)) {
    int index = kp_brick_index(across, brick);
    uint32_t first = layer->first_parts[index] = kp_array_count(layer->parents);
    for (int part = 0; part < layer->bricks[index]->part_count; part++) {
      arrput(layer->parents, first + part);
    }
    if (brick.x > 0) join_bricks(layer, index, index - 1, 0);
    if (brick.y > 0) join_bricks(layer, index, index - across.x, 1);
    if (brick.z > 0) join_bricks(layer, index, index - across.x * across.y, 2);
  }
  layer->joined = true;
}

static uint32_t region_of(kp_voxel_layer *layer, int index, int part) {
  if (!layer->joined) join_all(layer);
  return 1 + kp_forest_root(layer->parents, layer->first_parts[index] + part);
}

uint32_t kp_voxels_region(const kp_lattice *lattice, kp_cell node) {
  kp_voxel_layer *layer = lattice->layer;
  int index = kp_brick_index(layer->across, kp_brick_of(node));
  int part = part_at(layer->bricks[index], (kp_cell){node.x & 15, node.y & 15, node.z & 15});
  return part < 0 ? 0 : region_of(layer, index, part);
}

bool kp_voxels_may_hold(const kp_lattice *lattice, kp_cell_box box, uint32_t region) {
  kp_voxel_layer *layer = lattice->layer;
  if (!kp_cell_equals(kp_brick_of(box.lower), kp_brick_of(box.upper))) return true;
  int index = kp_brick_index(layer->across, kp_brick_of(box.lower));
  for (int part = 0; part < layer->bricks[index]->part_count; part++) {
    if (!region || region == region_of(layer, index, part)) return true;
  }
  return false;
}
