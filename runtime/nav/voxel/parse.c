// Reads Moving AI voxel maps.
#include "base/error.h"
#include "nav/lattice/lines.h"
#include "nav/voxel/voxels.h"

static bool take_cell(kp_lines *lines, kp_cell *cell) {
  return kp_lines_take_number(lines, &cell->x) && kp_lines_take_number(lines, &cell->y) &&
         kp_lines_take_number(lines, &cell->z) && kp_lines_at_end(lines);
}

static kp_status read_header(kp_lines *lines, kp_cell *size, kp_error *error) {
  if (!kp_lines_next(lines)) return kp_fail(error, "malformed", "the map is empty");
  if (!kp_lines_take_word(lines, "voxel") || !take_cell(lines, size) || !size->x || !size->y ||
      !size->z) {
    return kp_fail(error, "malformed", "line %d: expected \"voxel X Y Z\", with sizes from 1",
                   lines->number);
  }
  if (kp_most(size->x, size->z) <= KP_MAX_VOXELS_WIDE && size->y <= KP_MAX_VOXELS_HIGH)
    return KP_OK;
  return kp_fail(error, "too_large", "line %d: the map is past the limit of %d x %d x %d voxels",
                 lines->number, KP_MAX_VOXELS_WIDE, KP_MAX_VOXELS_HIGH, KP_MAX_VOXELS_WIDE);
}

// The line "solids N" is our own and optional. Gives -1 without it.
static int take_count(kp_lines *lines) {
  kp_lines ahead = *lines;
  int count = 0;
  if (!kp_lines_next(&ahead) || !kp_lines_take_word(&ahead, "solids") ||
      !kp_lines_take_number(&ahead, &count) || !kp_lines_at_end(&ahead))
    return -1;
  *lines = ahead;
  return count;
}

static kp_status read_solids(kp_lines *lines, kp_voxels *voxels, kp_error *error) {
  kp_cell size = voxels->cells.layout.size;
  int stated = take_count(lines), found = 0;
  for (; kp_lines_next(lines); found++) {
    kp_cell at;
    if (!take_cell(lines, &at)) {
      return kp_fail(error, "malformed", "line %d: expected \"x y z\", three whole numbers from 0",
                     lines->number);
    }
    if (at.x >= size.x || at.y >= size.y || at.z >= size.z) {
      return kp_fail(error, "malformed", "line %d: the voxel is outside the map's %d x %d x %d",
                     lines->number, size.x, size.y, size.z);
    }
    KP_TRY(kp_voxels_add_solid(voxels, (kp_cell_box){at, at}, error));
  }
  if (stated < 0 || found == stated) return KP_OK;
  return kp_fail(error, "malformed", "the map lists %d solid voxels, and its header says %d", found,
                 stated);
}

kp_status kp_voxels_parse(const char *text, size_t size, const kp_cell_layout *layout,
                          kp_medium medium, kp_space **voxels, kp_error *error) {
  kp_lines lines;
  KP_TRY(kp_lines_open(&lines, text, size, error));
  kp_cell_layout sized = *layout;
  KP_TRY(read_header(&lines, &sized.size, error));
  kp_space *made;
  KP_TRY(kp_voxels_create(&sized, medium, &made, error));
  return kp_space_hand_over(made, read_solids(&lines, (kp_voxels *)made, error), voxels);
}
