#include "nav/mesh/bake/polygons.h"

#include "base/error.h"
#include "nav/mesh/merge.h"

// Ground that is further than this from a polygon's plane, in metres, gets a relief.
#define FLATNESS 0.02F

typedef struct making {
  const kp_regions *regions;
  kp_tile *tile;
  kp_outline_vertex *outline;
  kp_plan *places; // Of the outline's vertices.
  int *indices;
  kp_corner *corners;
  const kp_relief *relief; // The region's, once a polygon has needed it.
  bool out_of_memory;
} making;

typedef struct columns {
  int first_x, last_x, first_z, last_z;
} columns;

static columns region_extent(const kp_regions *regions, float *low, float *high) {
  const kp_spot *spots = regions->field->spots;
  columns extent = {INT16_MAX, 0, INT16_MAX, 0};
  for (int i = 0; i < kp_array_count(regions->members); i++) {
    const kp_run *run = &regions->runs[regions->members[i]];
    const kp_spot *first = &spots[run->first];
    extent = (columns){
        kp_least_int(extent.first_x, first->x), kp_most_int(extent.last_x, first->x + run->length),
        kp_least_int(extent.first_z, first->z), kp_most_int(extent.last_z, first->z + 1)};
    for (int corner = 0; corner < 2 * (run->length + 1); corner++) {
      float height = kp_region_spot(regions, first->x + corner / 2, first->z + corner % 2)->height;
      *low = kp_min(*low, height);
      *high = kp_max(*high, height);
    }
  }
  return extent;
}

// The region's ground at a column or, just outside it, as the nearest spot's slope continues.
static float height_near(const kp_regions *regions, int x, int z) {
  static const int offsets[9][2] = {{0, 0}, {1, 0},  {-1, 0}, {0, 1},  {0, -1},
                                    {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
  for (int i = 0; i < KP_COUNT_OF(offsets); i++) {
    const kp_spot *spot = kp_region_spot(regions, x + offsets[i][0], z + offsets[i][1]);
    if (spot)
      return spot->height - spot->rise_x * (float)offsets[i][0] -
             spot->rise_z * (float)offsets[i][1];
  }
  return -FLT_MAX;
}

static kp_relief *make_relief(const kp_regions *regions) {
  const kp_window *window = &regions->field->raster->window;
  float low = FLT_MAX, high = -FLT_MAX;
  columns extent = region_extent(regions, &low, &high);
  kp_relief *relief = kp_relief_create((extent.last_x - extent.first_x + 1) / KP_RELIEF_STRIDE + 1,
                                       (extent.last_z - extent.first_z + 1) / KP_RELIEF_STRIDE + 1);
  if (!relief) return NULL;
  relief->origin = kp_window_to_world(window, (kp_plan){extent.first_x, extent.first_z});
  relief->per_metre = 1 / (window->cell * KP_RELIEF_STRIDE);
  relief->base = low;
  relief->unit = kp_max(high - low, 1e-3F) / UINT16_MAX;
  uint16_t *sample = relief->samples;
  for (int row = 0; row < relief->rows; row++) {
    for (int column = 0; column < relief->columns; column++) {
      float height = height_near(regions, extent.first_x + column * KP_RELIEF_STRIDE,
                                 extent.first_z + row * KP_RELIEF_STRIDE);
      *sample++ = (uint16_t)kp_min((kp_max(height, low) - low) / relief->unit + 0.5F, UINT16_MAX);
    }
  }
  return relief;
}

static bool is_on_plane(const kp_spot *spot, const kp_spot *plane) {
  float rise =
      (float)(spot->x - plane->x) * plane->rise_x + (float)(spot->z - plane->z) * plane->rise_z;
  return fabsf(plane->height + rise - spot->height) <= FLATNESS;
}

static const kp_spot *nearest_spot(const kp_regions *regions, kp_plan place) {
  return kp_region_spot(regions, (int)(place.x + 0.5), (int)(place.z + 0.5));
}

// Tests the spots in the polygon, whose corners are in cells, and those beside its edges.
static bool is_flat(const kp_regions *regions, const kp_corner *corners, const kp_spot *plane) {
  int count = kp_array_count(corners);
  kp_plan_box box = KP_EMPTY_PLAN_BOX;
  for (int i = 0; i < count; i++) {
    const kp_spot *spot = nearest_spot(regions, corners[i].point);
    if (spot && !is_on_plane(spot, plane)) return false;
    box = kp_plan_box_with(box, corners[i].point);
  }
  for (int z = kp_ceil_int(box.lower.z); z <= box.upper.z; z++) {
    double west = box.lower.x, east = box.upper.x;
    for (int i = 0, previous = count - 1; i < count; previous = i++) {
      kp_plan from = corners[previous].point, to = corners[i].point;
      if (from.z == to.z) continue;
      double x = from.x + (to.x - from.x) * (z - from.z) / (to.z - from.z);
      if (to.z > from.z)
        east = kp_least(east, x);
      else
        west = kp_most(west, x);
    }
    for (int x = (int)(west + 0.5); x <= (int)(east + 0.5); x++) {
      const kp_spot *spot = kp_region_spot(regions, x, z);
      if (spot && !is_on_plane(spot, plane)) return false;
    }
  }
  return true;
}

static kp_ground find_ground(making *work, kp_plan center) {
  const kp_window *window = &work->regions->field->raster->window;
  const kp_spot *spot = nearest_spot(work->regions, center);
  if (spot && is_flat(work->regions, work->corners, spot)) {
    return (kp_ground){.origin = kp_window_to_world(window, kp_spot_place(spot)),
                       .height = spot->height,
                       .rise_x = (float)(spot->rise_x / window->cell),
                       .rise_z = (float)(spot->rise_z / window->cell)};
  }
  if (!work->relief) {
    kp_relief *relief = make_relief(work->regions);
    if (relief) arrput(work->tile->reliefs, relief);
    work->out_of_memory |= !relief;
    work->relief = relief;
  }
  return (kp_ground){.relief = work->relief};
}

static void add_polygon(void *context, const int *half_edges, int count) {
  making *work = context;
  kp_plan center = {0, 0};
  kp_array_resize(work->corners, count);
  for (int i = 0; i < count; i++) {
    const kp_outline_vertex *from = &work->outline[work->indices[half_edges[i]]];
    bool is_wall = !from->open && from->next == work->indices[kp_half_edge_next(half_edges[i])];
    kp_plan place = {from->point.x / KP_CELL_PARTS, from->point.z / KP_CELL_PARTS};
    work->corners[i] = (kp_corner){place, is_wall ? KP_WALL : KP_OPEN};
    center = kp_plan_along(center, place, 1.0 / count);
  }
  kp_polygon polygon = {.ground = find_ground(work, center)};
  for (int i = 0; i < count; i++) {
    kp_plan *point = &work->corners[i].point;
    *point = kp_window_to_world(&work->regions->field->raster->window, *point);
  }
  kp_sheet_add(&work->tile->baked, &polygon, work->corners, count);
}

static void add_region(making *work, const kp_bake_settings *settings) {
  double parts = KP_CELL_PARTS / work->regions->field->raster->window.cell; // In a metre.
  kp_outline_straighten(&work->regions->trace, KP_OUTLINE_SLACK, settings->min_area * parts * parts,
                        &work->outline);
  kp_outline_simplify(work->outline, settings->tolerance * parts);
  kp_array_clear(work->indices);
  kp_outline_triangulate(work->outline, &work->indices);
  kp_array_clear(work->places);
  for (int i = 0; i < kp_array_count(work->outline); i++)
    arrput(work->places, work->outline[i].point);
  work->relief = NULL;
  kp_merge_triangles(&(kp_merging){.points = work->places,
                                   .indices = work->indices,
                                   .triangle_count = kp_array_count(work->indices) / 3,
                                   .add_polygon = add_polygon,
                                   .context = work});
}

kp_status kp_regions_make_polygons(kp_regions *regions, const kp_bake_settings *settings,
                                   kp_tile *tile, kp_error *error) {
  making work = {.regions = regions, .tile = tile};
  while (kp_regions_next(regions)) add_region(&work, settings);
  arrfree(work.outline);
  arrfree(work.places);
  arrfree(work.indices);
  arrfree(work.corners);
  return work.out_of_memory ? kp_out_of_memory(error) : KP_OK;
}
