// Keeps a navmesh's tiles, cuts its areas and obstacles into them, and joins them into its graph.
#include "base/bounds.h"
#include "base/elementary.h"
#include "base/error.h"
#include "nav/mesh/navmesh.h"

#define TAN_22_5_DEGREES 0.41421357
#define COS_15_DEGREES 0.96592582

// Covers how far a cut may be moved to meet a corner that is there already.
#define CUT_ALLOWANCE 0.003

// An area that was meant to stand on the ground may miss it by this much.
#define AREA_ALLOWANCE 0.1F

static double tile_side(const kp_bake_settings *settings) {
  return settings->cell == 0 ? settings->tile : (double)settings->cell * kp_tile_cells(settings);
}

kp_tile_range kp_tiles_touching(const kp_bake_settings *settings, kp_plan_box box) {
  kp_plan lower = kp_plan_along(box.lower, KP_LATTICE_ORIGIN, -settings->cell);
  kp_plan upper = kp_plan_along(box.upper, KP_LATTICE_ORIGIN, -settings->cell);
  double side = tile_side(settings);
  return (kp_tile_range){kp_floor_int(lower.x / side), kp_floor_int(upper.x / side),
                         kp_floor_int(lower.z / side), kp_floor_int(upper.z / side)};
}

kp_plan_box kp_tile_range_box(const kp_bake_settings *settings, kp_tile_range range) {
  double side = tile_side(settings);
  kp_plan lower = {range.first_x * side, range.first_z * side};
  kp_plan upper = {(range.last_x + 1) * side, (range.last_z + 1) * side};
  return (kp_plan_box){kp_plan_along(lower, KP_LATTICE_ORIGIN, settings->cell),
                       kp_plan_along(upper, KP_LATTICE_ORIGIN, settings->cell)};
}

void kp_tile_free(kp_tile *tile) {
  for (int i = 0; i < kp_array_count(tile->reliefs); i++) free(tile->reliefs[i]);
  arrfree(tile->reliefs);
  kp_sheet_free(&tile->baked);
  kp_sheet_free(&tile->carved);
  tile->loaded = false;
}

// The index of the first tile that is not before this place.
static int tile_index(const kp_navmesh *mesh, int x, int z) {
  int low = 0, high = kp_array_count(mesh->tiles);
  while (low < high) {
    int middle = (low + high) / 2;
    const kp_tile *tile = &mesh->tiles[middle];
    if (tile->z < z || (tile->z == z && tile->x < x))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

kp_tile *kp_navmesh_tile(const kp_navmesh *mesh, int x, int z) {
  int index = tile_index(mesh, x, z);
  if (index == kp_array_count(mesh->tiles)) return NULL;
  return mesh->tiles[index].x == x && mesh->tiles[index].z == z ? &mesh->tiles[index] : NULL;
}

void kp_navmesh_put_tile(kp_navmesh *mesh, kp_tile *tile) {
  if (arrlen(tile->baked.polygons) == 0) {
    kp_tile_free(tile);
    return;
  }
  tile->bounds = kp_sheet_measure(&tile->baked);
  tile->loaded = tile->stale = true;
  kp_tile *old = kp_navmesh_tile(mesh, tile->x, tile->z);
  if (old) {
    kp_tile_free(old);
    *old = *tile;
  } else {
    size_t index = (size_t)tile_index(mesh, tile->x, tile->z);
    arrins(mesh->tiles, index, *tile);
  }
  mesh->space.bounds = kp_bounds_union(mesh->space.bounds, tile->bounds);
  mesh->is_graph_current = false;
  kp_space_note_edit(&mesh->space, tile->bounds);
}

static bool is_in_range(const kp_tile *tile, kp_tile_range range) {
  return tile->x >= range.first_x && tile->x <= range.last_x && tile->z >= range.first_z &&
         tile->z <= range.last_z;
}

kp_status kp_navmesh_replace_tiles(kp_navmesh *mesh, kp_tile_range range, kp_navmesh *fresh,
                                   kp_error *error) {
  int kept = 0;
  for (int i = 0; i < kp_array_count(mesh->tiles); i++)
    kept += !is_in_range(&mesh->tiles[i], range);
  if (kept + arrlen(fresh->tiles) > KP_MAX_NAVMESH_TILES) {
    return kp_misuse(error, "a navmesh holds at most %d tiles", KP_MAX_NAVMESH_TILES);
  }
  kept = 0;
  for (int i = 0; i < kp_array_count(mesh->tiles); i++) {
    kp_tile *tile = &mesh->tiles[i];
    if (is_in_range(tile, range)) {
      kp_space_note_edit(&mesh->space, tile->bounds);
      kp_tile_free(tile);
    } else {
      mesh->tiles[kept++] = *tile;
    }
  }
  kp_array_resize(mesh->tiles, kept);
  for (int i = 0; i < kp_array_count(fresh->tiles); i++)
    kp_navmesh_put_tile(mesh, &fresh->tiles[i]);
  kp_array_clear(fresh->tiles);
  mesh->is_graph_current = false;
  return KP_OK;
}

bool kp_region_picks(const kp_bounds *region, const kp_tile *tile) {
  return !region || kp_plan_boxes_overlap(kp_plan_box_of(*region), kp_plan_box_of(tile->bounds));
}

kp_status kp_navmesh_unload(kp_space *navmesh, const kp_bounds *region, kp_error *error) {
  KP_TRY(kp_check_navmesh(navmesh, error));
  KP_TRY(kp_check_region("region", region, error));
  kp_navmesh *mesh = (kp_navmesh *)navmesh;
  for (int i = 0; i < kp_array_count(mesh->tiles); i++) {
    kp_tile *tile = &mesh->tiles[i];
    if (!tile->loaded || !kp_region_picks(region, tile)) continue;
    kp_tile_free(tile);
    mesh->is_graph_current = false;
    kp_space_note_edit(navmesh, tile->bounds);
  }
  return KP_OK;
}

static double clearance_of(const kp_navmesh *mesh) {
  return mesh->space.own_profile.radius + mesh->space.own_profile.margin / 2 + CUT_ALLOWANCE;
}

// All the ground that an obstacle within these bounds can keep the body from.
static kp_bounds reach_of(const kp_navmesh *mesh, kp_bounds bounds) {
  float width = kp_max(bounds.upper.x - bounds.lower.x, bounds.upper.z - bounds.lower.z);
  bounds =
      kp_bounds_grown(bounds, 1.1F * (float)clearance_of(mesh) + 0.02F * width + AREA_ALLOWANCE);
  bounds.lower.y -= mesh->space.own_profile.height + mesh->space.own_profile.margin;
  return bounds;
}

void kp_navmesh_touch(kp_navmesh *mesh, kp_bounds region) {
  region = reach_of(mesh, region);
  for (int i = 0; i < kp_array_count(mesh->tiles); i++) {
    kp_tile *tile = &mesh->tiles[i];
    if (!tile->loaded || !kp_bounds_overlap(tile->bounds, region)) continue;
    tile->stale = true;
    mesh->is_graph_current = false;
  }
}

// A polygon that holds the shape and everything within `margin` of it, in the shape's own frame.
static kp_cutter footprint(const kp_obstacle *shape, double margin) {
  kp_cutter cutter = {0};
  double x = shape->size.x / 2.0, z = shape->size.z / 2.0, bevel = margin * TAN_22_5_DEGREES;
  if (shape->round) {
    for (double radius = (x + margin) / COS_15_DEGREES; cutter.count < 12; cutter.count++) {
      double angle = (cutter.count + 0.5) * (KP_PI / 6);
      cutter.corners[cutter.count] = (kp_plan){radius * kp_cos(angle), radius * kp_sin(angle)};
    }
    return cutter;
  }
  kp_plan half[4] = {{x + margin, z + bevel},
                     {x + bevel, z + margin},
                     {-x - bevel, z + margin},
                     {-x - margin, z + bevel}};
  for (int i = 0; i<8; i += margin> 0 ? 1 : 2) {
    cutter.corners[cutter.count++] = kp_plan_along((kp_plan){0, 0}, half[i % 4], i < 4 ? 1 : -1);
  }
  return cutter;
}

static kp_cutter cutter_for(const kp_obstacle *shape, double margin) {
  kp_cutter cutter = footprint(shape, margin);
  kp_plan right = {kp_cos(shape->yaw), -kp_sin(shape->yaw)}, back = {-right.z, right.x};
  for (int i = 0; i < cutter.count; i++) {
    kp_plan local = cutter.corners[i];
    cutter.corners[i] =
        kp_plan_along(kp_plan_along(kp_plan_of(shape->position), right, local.x), back, local.z);
  }
  cutter.low = shape->position.y - shape->size.y / 2;
  cutter.high = shape->position.y + shape->size.y / 2;
  return cutter;
}

static void carve_area(kp_tile *tile, const kp_area_volume *volume) {
  if (!kp_bounds_overlap(kp_area_volume_bounds(volume),
                         kp_bounds_grown(tile->bounds, AREA_ALLOWANCE)))
    return;
  kp_cutter cutter = cutter_for(&volume->shape, 0);
  cutter.low -= AREA_ALLOWANCE;
  cutter.high += AREA_ALLOWANCE;
  cutter.effect = KP_CUT_AREA;
  cutter.area = volume->area;
  kp_sheet_carve(&tile->carved, &cutter);
}

static void carve_obstacle(const kp_navmesh *mesh, kp_tile *tile,
                           const kp_placed_obstacle *obstacle) {
  if (obstacle->shape.open || !kp_bounds_overlap(reach_of(mesh, obstacle->bounds), tile->bounds))
    return;
  const kp_profile *own = &mesh->space.own_profile;
  kp_cutter cutter = cutter_for(&obstacle->shape, clearance_of(mesh));
  cutter.low -= own->height + own->margin;
  cutter.effect = obstacle->shape.door ? KP_CUT_DOOR : KP_CUT_HOLE;
  kp_sheet_carve(&tile->carved, &cutter);
}

// A baked mesh has open edges only where the ground does go on, so it need only tell floors apart.
static float stitching_rise(const kp_navmesh *mesh) {
  const kp_profile *own = &mesh->space.own_profile;
  return kp_is_authored(mesh) ? kp_max(own->step, 0.01F) : kp_max(own->height / 2, own->radius);
}

static void carve_tile(kp_navmesh *mesh, kp_tile *tile) {
  kp_sheet_clear(&tile->carved);
  kp_sheet_append(&tile->carved, &tile->baked);
  for (int i = 0; i < kp_array_count(mesh->areas); i++) carve_area(tile, &mesh->areas[i].volume);
  for (int i = 0; i < kp_array_count(mesh->space.obstacles); i++)
    carve_obstacle(mesh, tile, &mesh->space.obstacles[i]);
  kp_sheet_stitch(&tile->carved, stitching_rise(mesh));
  tile->stale = false;
  mesh->tiles_built++;
}

kp_graph *kp_navmesh_graph(kp_navmesh *mesh) {
  kp_graph *graph = &mesh->graph;
  if (mesh->is_graph_current) return graph;
  kp_sheet_clear(&graph->sheet);
  kp_array_clear(graph->unknown);
  for (int i = 0; i < kp_array_count(mesh->tiles); i++) {
    kp_tile *tile = &mesh->tiles[i];
    if (tile->loaded && tile->stale) carve_tile(mesh, tile);
    if (tile->loaded)
      kp_sheet_append(&graph->sheet, &tile->carved);
    else
      arrput(graph->unknown, tile->bounds);
  }
  kp_graph_connect(graph, stitching_rise(mesh));
  for (int i = 0; i < kp_array_count(mesh->links); i++) {
    kp_graph_add_link(graph, &mesh->links[i].link, mesh->links[i].id, kp_navmesh_range(mesh, 0));
  }
  kp_graph_find_dead_ends(graph);
  mesh->is_graph_current = true;
  return graph;
}
