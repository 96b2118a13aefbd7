#include "nav/mesh/bins.h"

#include "base/array.h"

// Long diagonal boxes touch many cells, so the grid is coarsened until it lists no more than this.
enum { MOST_ITEMS_PER_BOX = 24 };

double kp_bins_demand(const kp_bins *bins, const kp_plan_box *boxes, int count) {
  double demand = 0;
  for (int box = 0; box < count; box++) {
    kp_bin_range range = kp_bins_range(bins, boxes[box]);
    demand += (double)(range.last_column - range.first_column + 1) *
              (range.last_row - range.first_row + 1);
  }
  return demand;
}

// Counts the box in each of its cells or, with `items`, lists it in front of what is there.
static void enter(const kp_bins *bins, kp_plan_box box, int number, int *items) {
  kp_bin_range range = kp_bins_range(bins, box);
  for (int row = range.first_row; row <= range.last_row; row++) {
    for (int column = range.first_column; column <= range.last_column; column++) {
      int *start = &bins->starts[row * bins->columns + column];
      if (items)
        items[--*start] = number;
      else
        ++*start;
    }
  }
}

void kp_bins_fill(kp_bins *bins, const kp_plan_box *boxes, int count) {
  int cells = bins->columns * bins->rows;
  kp_array_reset(bins->starts, cells + 1, 0);
  for (int box = 0; box < count; box++) enter(bins, boxes[box], box, NULL);
  for (int cell = 0; cell < cells; cell++) bins->starts[cell + 1] += bins->starts[cell];
  kp_array_resize(bins->items, bins->starts[cells]);
  for (int box = count - 1; box >= 0; box--) enter(bins, boxes[box], box, bins->items);
}

void kp_bins_fit(kp_bins *bins, const kp_plan_box *boxes, int count, double cells_each) {
  kp_plan_box all = count > 0 ? boxes[0] : (kp_plan_box){{0, 0}, {0, 0}};
  for (int box = 1; box < count; box++) {
    all = kp_plan_box_with(kp_plan_box_with(all, boxes[box].lower), boxes[box].upper);
  }
  kp_plan size = kp_plan_minus(all.upper, all.lower);
  double cells = count * cells_each + 1;
  double side = kp_most(sqrt(size.x * size.z / cells), (size.x + size.z) / cells) + 1e-3;
  bins->origin = all.lower;
  do {
    bins->per_metre = 1 / side;
    bins->columns = (int)(size.x / side) + 1;
    bins->rows = (int)(size.z / side) + 1;
    side *= 1.5;
  } while (kp_bins_demand(bins, boxes, count) > (double)count * MOST_ITEMS_PER_BOX);
  kp_bins_fill(bins, boxes, count);
}

void kp_bins_free(kp_bins *bins) {
  arrfree(bins->starts);
  arrfree(bins->items);
}
