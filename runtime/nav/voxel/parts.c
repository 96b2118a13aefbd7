// Joins the runs of nodes in a brick into its connected parts, and finds which parts touch across a
// face.
#include "nav/forest.h"
#include "nav/voxel/voxels.h"

enum { ROWS = 256, MOST_RUNS = ROWS * 8 };

static unsigned row_of(const kp_fit_brick *brick, int row) {
  return brick->rows[(row >> 4) + 1][(row & 15) + 1] >> 1 & 0xFFFF;
}

static unsigned starts_of(unsigned bits) { return bits & ~(bits << 1); }
static unsigned first_run(unsigned bits) { return bits & ~(bits + (bits & -bits)); }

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

// A bit for each node of one line of a face at which the body fits on both sides. A brick's apron
// shows the last nodes of the one before it.
static unsigned contacts_along(const kp_fit_brick *after, int axis, int line) {
  if (axis == 1) return (after->rows[line + 1][0] & after->rows[line + 1][1]) >> 1 & 0xFFFF;
  if (axis == 2) return (after->rows[0][line + 1] & after->rows[1][line + 1]) >> 1 & 0xFFFF;
  const uint32_t *rows = &after->rows[line + 1][1];
  unsigned contacts = 0;
#pragma GCC unroll 16
  for (int y = 0; y < 16; y++) contacts |= (rows[y] & rows[y] >> 1 & 1) << y;
  return contacts;
}

static kp_cell node_on_face(int axis, int depth, int line, int along) {
  if (axis == 0) return (kp_cell){depth, along, line};
  return axis == 1 ? (kp_cell){along, depth, line} : (kp_cell){along, line, depth};
}

void kp_bricks_visit_contacts(const kp_fit_brick *before, const kp_fit_brick *after, int axis,
                              kp_part_visitor *visit, void *context) {
  if (!before->part_count || !after->part_count) return;
  unsigned last_line = 0;
  for (int line = 0; line < 16; line++) {
    unsigned contacts = contacts_along(after, axis, line);
    for (unsigned left = contacts; left; left &= ~first_run(left)) {
      // A run beside one of the last line joins the same two parts.
      if (first_run(left) & last_line) continue;
      int along = __builtin_ctz(left);
      visit(context, kp_brick_part_at(before, node_on_face(axis, 15, line, along)),
            kp_brick_part_at(after, node_on_face(axis, 0, line, along)));
      if (!before->parts && !after->parts) return;
    }
    last_line = contacts;
  }
}
