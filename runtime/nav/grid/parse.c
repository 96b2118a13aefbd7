// Reads Moving AI maps, and bare rows of their letters.
#include "base/error.h"
#include "nav/grid/grid.h"
#include "nav/lattice/lines.h"

static bool read_letter(char letter, kp_grid_record *record) {
  *record = (kp_grid_record){0};
  switch (letter) {
  case '.':
  case 'G': return true;
  case 'S': record->area = KP_AREA_MUD; return true;
  case 'W': record->area = KP_AREA_WATER; return true;
  case '#':
  case '@':
  case 'O':
  case 'T': record->terrain = KP_TERRAIN_WALL; return true;
  case '_': record->terrain = KP_TERRAIN_PIT; return true;
  case '?': record->terrain = KP_TERRAIN_UNLOADED; return true;
  default: record->extra_weight = letter - '1'; return letter >= '1' && letter <= '9';
  }
}

static kp_status read_side(kp_lines *lines, const char *name, int *side, kp_error *error) {
  if (*side) return kp_fail(error, "malformed", "line %d: a second %s", lines->number, name);
  if (!kp_lines_take_number(lines, side) || !kp_lines_at_end(lines) || *side == 0) {
    return kp_fail(error, "malformed", "line %d: the %s must be a whole number from 1",
                   lines->number, name);
  }
  if (*side <= KP_MAX_GRID_SIDE) return KP_OK;
  return kp_fail(error, "too_large", "line %d: the %s is past the limit of %d cells", lines->number,
                 name, KP_MAX_GRID_SIDE);
}

// The lines after "type", up to "map".
static kp_status read_header(kp_lines *lines, kp_cell *size, kp_error *error) {
  while (kp_lines_next(lines)) {
    if (kp_lines_take_word(lines, "height")) {
      KP_TRY(read_side(lines, "height", &size->z, error));
    } else if (kp_lines_take_word(lines, "width")) {
      KP_TRY(read_side(lines, "width", &size->x, error));
    } else if (size->x && size->z && kp_lines_take_word(lines, "map") && kp_lines_at_end(lines)) {
      return KP_OK;
    } else {
      const char *wanted = !size->z ? "height N" : !size->x ? "width N" : "map";
      return kp_fail(error, "malformed", "line %d: expected \"%s\"", lines->number, wanted);
    }
  }
  return kp_fail(error, "malformed", "the map ends at line %d, within its header", lines->number);
}

static kp_status measure_rows(kp_lines lines, kp_cell *size, kp_error *error) {
  while (kp_lines_next(&lines)) {
    if (size->z++ == 0) size->x = (int)(lines.end - lines.start);
    if (size->x <= KP_MAX_GRID_SIDE && size->z <= KP_MAX_GRID_SIDE) continue;
    return kp_fail(error, "too_large", "line %d: the map is past the limit of %d cells a side",
                   lines.number, KP_MAX_GRID_SIDE);
  }
  return size->z ? KP_OK : kp_fail(error, "malformed", "the map is empty");
}

static kp_status refuse_letter(const kp_lines *lines, int x, kp_error *error) {
  unsigned char letter = lines->start[x];
  if (letter < ' ' || letter > '~') {
    return kp_fail(error, "malformed", "line %d, cell %d: byte 0x%02X is no map letter",
                   lines->number, x, letter);
  }
  return kp_fail(error, "malformed", "line %d, cell %d: '%c' is none of . G S W # @ O T _ ? 1-9",
                 lines->number, x, letter);
}

static kp_status read_row(const kp_lines *lines, kp_grid *grid, int z, kp_error *error) {
  int width = grid->cells.layout.size.x;
  int length = (int)(lines->end - lines->start);
  for (int x = 0; x < kp_least(length, width); x++) {
    kp_grid_record record;
    if (!read_letter(lines->start[x], &record)) return refuse_letter(lines, x, error);
    kp_grid_write(grid, x, z, record);
  }
  if (length == width) return KP_OK;
  return kp_fail(error, "malformed", "line %d: the row has %d cells, but the map is %d wide",
                 lines->number, length, width);
}

static kp_status read_rows(kp_lines *lines, kp_grid *grid, kp_error *error) {
  int depth = grid->cells.layout.size.z;
  for (int z = 0; z < depth; z++) {
    if (!kp_lines_next(lines)) {
      return kp_fail(error, "malformed", "the map ends at line %d, after %d of its %d rows",
                     lines->number, z, depth);
    }
    KP_TRY(read_row(lines, grid, z, error));
  }
  if (!kp_lines_next(lines)) return KP_OK;
  return kp_fail(error, "malformed", "line %d: more rows than the height of %d", lines->number,
                 depth);
}

kp_status kp_grid_parse(const char *text, size_t size, const kp_cell_layout *layout,
                        kp_space **grid, kp_error *error) {
  kp_lines lines;
  KP_TRY(kp_lines_open(&lines, text, size, error));
  kp_cell_layout sized = *layout;
  sized.size = (kp_cell){0, 1, 0};
  kp_lines header = lines;
  if (kp_lines_next(&header) && kp_lines_take_word(&header, "type")) {
    lines = header;
    KP_TRY(read_header(&lines, &sized.size, error));
  } else {
    KP_TRY(measure_rows(lines, &sized.size, error));
  }
  kp_space *made;
  KP_TRY(kp_grid_create(&sized, &made, error));
  return kp_space_hand_over(made, read_rows(&lines, (kp_grid *)made, error), grid);
}
