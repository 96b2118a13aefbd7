// Joins the runs of nodes in a brick into its connected parts, and finds which parts touch across a
// face.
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
    for (int i = count_bits(starts_of(row_of(brick, row))); i > 0; i--, runs++) {
      parents[runs] = runs;
    }
    if (row & 15) join_rows(brick, table, parents, row, row - 1);
    if (row >> 4) join_rows(brick, table, parents, row, row - 16);
  }
  for (uint32_t run = 0; run < runs; run++) {
    uint32_t root = kp_forest_root(parents, run);
    table[ROWS + run] = root == run ? brick->part_count++ : table[ROWS + root];
  }
  for (uint32_t i = 0; brick->part_count > 1 && i < ROWS + runs; i++) {
    arrput(brick->parts, table[i]);
  }
}

int kp_brick_part_at(const kp_fit_brick *brick, kp_cell node) {
  int row = node.z << 4 | node.y;
  unsigned bits = row_of(brick, row);
  if (!(bits >> node.x & 1)) return -1;
  return brick->parts ? brick->parts[ROWS + brick->parts[row] + run_at(bits, node.x)] : 0;
}

// Two bricks that share a face, and the pair of their parts that was found last.
typedef struct face {
  const kp_fit_brick *before, *after;
  kp_part_visitor *visit;
  void *context;
  int found[2];
} face;

// False once the face has nothing more to give.
static bool note_contact(face *shared, kp_cell node_before, kp_cell node_after) {
  int before = kp_brick_part_at(shared->before, node_before);
  int after = kp_brick_part_at(shared->after, node_after);
  if (before == shared->found[0] && after == shared->found[1]) return true;
  shared->found[0] = before;
  shared->found[1] = after;
  shared->visit(shared->context, before, after);
  return shared->before->parts || shared->after->parts;
}

// A brick's apron shows the last nodes of the one before it.
static void scan_ends_of_rows(face *shared) {
  for (int row = 0; row < ROWS; row++) {
    int y = row & 15;
    int z = row >> 4;
    if ((shared->after->rows[z + 1][y + 1] & 3) != 3) continue;
    if (!note_contact(shared, (kp_cell){15, y, z}, (kp_cell){0, y, z})) return;
  }
}

static void scan_rows(face *shared, bool along_y) {
  for (int line = 0; line < 16; line++) {
    kp_cell before = along_y ? (kp_cell){0, 15, line} : (kp_cell){0, line, 15};
    kp_cell after = along_y ? (kp_cell){0, 0, line} : (kp_cell){0, line, 0};
    unsigned both = row_of(shared->before, before.z << 4 | before.y) &
                    row_of(shared->after, after.z << 4 | after.y);
    for (unsigned starts = starts_of(both); starts; starts &= starts - 1) {
      before.x = after.x = __builtin_ctz(starts);
      if (!note_contact(shared, before, after)) return;
    }
  }
}

void kp_bricks_visit_contacts(const kp_fit_brick *before, const kp_fit_brick *after, int axis,
                              kp_part_visitor *visit, void *context) {
  if (!before->part_count || !after->part_count) return;
  face shared = {before, after, visit, context, {-1, -1}};
  if (before == after) {
    visit(context, 0, 0); // Only open bricks are both shared and have a part.
  } else if (axis == 0) {
    scan_ends_of_rows(&shared);
  } else {
    scan_rows(&shared, axis == 1);
  }
}
