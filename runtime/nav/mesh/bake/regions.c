// Marching squares. A square with two free corners across a diagonal counts as joined, so its free
// part is always one convex piece. Regions are made of whole runs, so they part only along straight
// lattice lines.
#include "nav/mesh/bake/regions.h"

typedef struct kp_segment {
  kp_trace_point start;
  int end; // The key of the point at which it ends, or -1 once it is in a ring.
} kp_segment;

// Corner n starts side n, which runs in direction n.
typedef struct square {
  const kp_spot *corners[4];
  unsigned free; // A bit for each corner.
} square;

enum { NORTH_SIDE = 3, EAST_SIDE = 6, SOUTH_SIDE = 12, WEST_SIDE = 9, AT_SPOT = 4, KEYS = 5 };

static inline square square_at(const kp_field *field, const kp_spot *anchor) {
  int east = anchor->links[KP_EAST], south = anchor->links[KP_SOUTH];
  square result = {{anchor, anchor, anchor, anchor}, 0};
  if ((east | south) < 0) return result;
  int far = field->spots[east].links[KP_SOUTH];
  if (far < 0 || far != field->spots[south].links[KP_EAST]) return result;
  result = (square){{anchor, &field->spots[east], &field->spots[far], &field->spots[south]}, 0};
  for (int i = 0; i < 4; i++)
    result.free |= (unsigned)(result.corners[i]->state == KP_SPOT_FREE) << i;
  return result;
}

static void add_to_run(kp_regions *regions, int index) {
  kp_field *field = regions->field;
  kp_spot *spot = &field->spots[index];
  unsigned free = square_at(field, spot).free;
  if (!free) return;
  if ((free & WEST_SIDE) && spot->x > field->raster->window.border) {
    spot->run = field->spots[spot->links[KP_WEST]].run;
    regions->runs[spot->run].length++;
    return;
  }
  spot->run = kp_array_count(regions->runs);
  arrput(regions->runs, ((kp_run){index, 1, -1, -1}));
}

void kp_regions_begin(kp_regions *regions, kp_field *field) {
  const kp_window *window = &field->raster->window;
  regions->field = field;
  regions->next_run = 0;
  regions->number = -1;
  kp_array_clear(regions->runs);
  kp_array_reset(regions->claims, window->side * window->side, 0xFF);
  kp_array_resize(regions->segment_from, window->side * window->side * KEYS);
  for (int z = window->border; z < window->border + window->cells; z++) {
    for (int x = window->border; x < window->border + window->cells; x++) {
      int at = field->tops[z * window->side + x];
      for (; at >= 0; at = field->spots[at].below) add_to_run(regions, at);
    }
  }
}

// Whether the region has another floor near a spot. A relief blends the heights of near columns.
static bool is_beside_other_floor(const kp_regions *regions, const kp_spot *spot) {
  const kp_field *field = regions->field;
  int side = field->raster->window.side, column = spot->z * side + spot->x;
  if (field->spots[field->tops[column]].below < 0) return false;
  for (int z = -KP_RELIEF_STRIDE; z <= KP_RELIEF_STRIDE; z++) {
    for (int x = -KP_RELIEF_STRIDE; x <= KP_RELIEF_STRIDE; x += KP_RELIEF_STRIDE) {
      kp_claim claim = regions->claims[column + z * side + x];
      if (claim.region == regions->number &&
          fabsf(field->spots[claim.spot].height - spot->height) > 0.75F * field->stature.headroom)
        return true;
    }
  }
  return false;
}

// Whether the region has no other floor at or near the run's corners. With `take`, claims them as
// well.
static bool claim_corners(kp_regions *regions, const kp_run *run, bool take) {
  const kp_spot *spots = regions->field->spots;
  int side = regions->field->raster->window.side;
  for (int row = 0; row < 2; row++) {
    int at = row == 0 ? run->first : spots[run->first].links[KP_SOUTH];
    kp_claim *claim = &regions->claims[spots[at].z * side + spots[at].x];
    for (int i = 0; i <= run->length; i++, claim++, at = spots[at].links[KP_EAST]) {
      if (take)
        *claim = (kp_claim){regions->number, at};
      else if (claim->region == regions->number ? claim->spot != at
                                                : is_beside_other_floor(regions, &spots[at]))
        return false;
    }
  }
  return true;
}

// Whether the run is in the region, after taking it in if it can be.
static inline bool take_run(kp_regions *regions, int index) {
  if (index < 0) return false;
  kp_run *run = &regions->runs[index];
  if (run->region >= 0 || run->refused_by == regions->number) return run->region == regions->number;
  if (!claim_corners(regions, run, false)) {
    run->refused_by = regions->number;
    return false;
  }
  claim_corners(regions, run, true);
  run->region = regions->number;
  arrput(regions->members, index);
  return true;
}

// Names a free spot's own place, or the end of its reach in a direction.
static int key_of(const kp_regions *regions, const kp_spot *spot, int direction) {
  return (spot->z * regions->field->raster->window.side + spot->x) * KEYS + direction;
}

static void add_segment(kp_regions *regions, const kp_spot *spot, int direction, int end,
                        bool open) {
  kp_plan point = {spot->x * KP_CELL_PARTS, spot->z * KP_CELL_PARTS};
  if (direction != AT_SPOT) {
    kp_plan way = {kp_direction_x(direction), kp_direction_z(direction)};
    point = kp_plan_along(point, way, spot->reach[direction]);
  }
  regions->segment_from[key_of(regions, spot, direction)] = kp_array_count(regions->segments);
  arrput(regions->segments, ((kp_segment){{point, open}, end}));
}

static void add_open_side(kp_regions *regions, const square *at, int side) {
  const kp_spot *from = at->corners[side], *to = at->corners[(side + 1) & 3];
  int end = to->state == KP_SPOT_FREE ? key_of(regions, to, AT_SPOT) : key_of(regions, from, side);
  if (from->state == KP_SPOT_FREE)
    add_segment(regions, from, AT_SPOT, end, true);
  else
    add_segment(regions, to, side ^ 2, end, true);
}

static void add_walls(kp_regions *regions, const square *at) {
  for (int side = 0; side < 4; side++) {
    if (!(at->free >> side & 1) || (at->free >> ((side + 1) & 3) & 1)) continue;
    int entry = (side + 1) & 3;
    while (!(at->free >> ((entry + 1) & 3) & 1)) entry = (entry + 1) & 3;
    int end = key_of(regions, at->corners[(entry + 1) & 3], entry ^ 2);
    add_segment(regions, at->corners[side], side, end, false);
  }
}

// Takes in the runs beside this one, and adds the segments of the outline that pass through it.
static void grow_from(kp_regions *regions, const kp_run *run) {
  const kp_spot *spots = regions->field->spots;
  const kp_spot *anchor = &spots[run->first];
  for (int i = 0; i < run->length; i++, anchor = &spots[anchor->links[KP_EAST]]) {
    square at = square_at(regions->field, anchor);
    if ((at.free & NORTH_SIDE) && !take_run(regions, spots[anchor->links[KP_NORTH]].run)) {
      add_open_side(regions, &at, KP_EAST);
    }
    if ((at.free & SOUTH_SIDE) && !take_run(regions, at.corners[3]->run)) {
      add_open_side(regions, &at, KP_WEST);
    }
    if ((at.free & EAST_SIDE) && i == run->length - 1) add_open_side(regions, &at, KP_SOUTH);
    if ((at.free & WEST_SIDE) && i == 0) add_open_side(regions, &at, KP_NORTH);
    if (at.free != 15) add_walls(regions, &at);
  }
}

static void chain_segments(kp_regions *regions) {
  kp_trace *trace = &regions->trace;
  kp_array_clear(trace->points);
  kp_array_clear(trace->ring_ends);
  for (int first = 0; first < kp_array_count(regions->segments); first++) {
    kp_segment *segment = &regions->segments[first];
    if (segment->end < 0) continue;
    while (segment->end >= 0) {
      arrput(trace->points, segment->start);
      kp_segment *next = &regions->segments[regions->segment_from[segment->end]];
      segment->end = -1;
      segment = next;
    }
    arrput(trace->ring_ends, kp_array_count(trace->points));
  }
}

bool kp_regions_next(kp_regions *regions) {
  int count = kp_array_count(regions->runs);
  while (regions->next_run < count && regions->runs[regions->next_run].region >= 0)
    regions->next_run++;
  if (regions->next_run == count) return false;
  regions->number++;
  kp_array_clear(regions->members);
  kp_array_clear(regions->segments);
  take_run(regions, regions->next_run);
  for (int i = 0; i < kp_array_count(regions->members); i++) {
    grow_from(regions, &regions->runs[regions->members[i]]);
  }
  chain_segments(regions);
  return true;
}

void kp_regions_free(kp_regions *regions) {
  arrfree(regions->runs);
  arrfree(regions->members);
  arrfree(regions->claims);
  arrfree(regions->trace.points);
  arrfree(regions->trace.ring_ends);
  arrfree(regions->segments);
  arrfree(regions->segment_from);
}
