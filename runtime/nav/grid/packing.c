// A record is a run of equal cells: its length, terrain + 4 x area + 256 x (weight - 1), headroom.
#include "nav/lattice/packing.h"

#include "nav/grid/grid.h"

enum { LENGTH, CONTENTS, HEADROOM, RECORD_WORDS };

static int contents_of(kp_grid_record record) {
  return record.terrain | record.area << 2 | record.extra_weight << 8;
}

kp_status kp_grid_pack(const kp_space *grid, void *bytes, size_t capacity, size_t *size,
                       kp_error *error) {
  KP_TRY(kp_space_check_kind(grid, &kp_grid_kind, error));
  const kp_grid_record *record = ((const kp_grid *)grid)->records;
  const kp_grid_record *end = record + kp_cell_count(((const kp_cell_space *)grid)->layout.size);
  kp_packer packer = kp_packer_begin(bytes, capacity);
  while (record < end) {
    int run[RECORD_WORDS] = {0, contents_of(*record), record->headroom};
    for (; record < end && run[LENGTH] < UINT16_MAX; record++, run[LENGTH]++) {
      if (contents_of(*record) != run[CONTENTS] || record->headroom != run[HEADROOM]) break;
    }
    kp_pack_words(&packer, run, RECORD_WORDS);
  }
  *size = packer.size;
  return KP_OK;
}

static kp_status read_runs(kp_grid *grid, const char *bytes, size_t size, kp_error *error) {
  int width = grid->cells.layout.size.x;
  int count = width * grid->cells.layout.size.z;
  int cell = 0;
  for (size_t at = 2; at < size; at += 2 * RECORD_WORDS) {
    int run[RECORD_WORDS];
    kp_unpack_words(bytes + at, run, RECORD_WORDS);
    if (run[LENGTH] > count - cell)
      return kp_fail(error, "malformed", "there are too many packed cells");
    kp_grid_record record = {run[CONTENTS] & 3, run[CONTENTS] >> 2 & 7, 0, run[CONTENTS] >> 8,
                             run[HEADROOM]};
    for (int i = 0; i < run[LENGTH]; i++, cell++)
      kp_grid_write(grid, cell % width, cell / width, record);
  }
  return cell == count ? KP_OK : kp_fail(error, "malformed", "there are too few packed cells");
}

kp_status kp_grid_unpack(const char *bytes, size_t size, const kp_cell_layout *layout,
                         kp_space **grid, kp_error *error) {
  KP_TRY(kp_check_packing(bytes, size, RECORD_WORDS, error));
  kp_space *made;
  KP_TRY(kp_grid_create(layout, &made, error));
  return kp_space_hand_over(made, read_runs((kp_grid *)made, bytes, size, error), grid);
}
