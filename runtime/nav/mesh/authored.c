// Makes a navmesh of triangles that somebody drew.
#include "base/error.h"
#include "nav/mesh/merge.h"
#include "nav/mesh/navmesh.h"
#include "nav/mesh/weld.h"

#define AUTHORED_TILE 32.0F

// Triangles whose slopes differ by less are in one plane.
#define SAME_SLOPE 1e-4F

// A steeper triangle is the riser of a step, whose two floors are joined without it.
#define STEEPEST_RISE 1e3

typedef struct authoring {
  const kp_authored_navmesh *authored;
  kp_plan *points;
  int *indices;
  kp_polygon *faces; // The zone and the ground of each triangle that is kept.
  kp_sheet sheet;
} authoring;

typedef struct placed_polygon {
  int z, x, polygon;
} placed_polygon;

static void add_triangle(authoring *work, const int *welded, int triangle) {
  const kp_mesh_definition *mesh = &work->authored->mesh;
  const uint32_t *corners = &mesh->indices[(size_t)triangle * 3];
  int a = welded[corners[0]], b = welded[corners[1]], c = welded[corners[2]];
  kp_plan first = kp_plan_minus(work->points[b], work->points[a]);
  kp_plan second = kp_plan_minus(work->points[c], work->points[a]);
  double cover = kp_plan_cross(first, second), height = mesh->vertices[a].y;
  double first_rise = mesh->vertices[b].y - height, second_rise = mesh->vertices[c].y - height;
  kp_plan rise = {first_rise * second.z - second_rise * first.z,
                  second_rise * first.x - first_rise * second.x};
  if (fabs(cover) < 1e-12 || kp_plan_length(rise) > STEEPEST_RISE * fabs(cover)) return;
  arrput(work->indices, a);
  arrput(work->indices, cover > 0 ? b : c);
  arrput(work->indices, cover > 0 ? c : b);
  kp_ground ground = {
      NULL, work->points[a], (float)height, (float)(rise.x / cover), (float)(rise.z / cover), 0, 0};
  int zone = work->authored->areas ? work->authored->areas[triangle] : KP_AREA_GROUND;
  arrput(work->faces, ((kp_polygon){.zone = zone, .ground = ground}));
}

static bool may_join(const void *context, int first, int second) {
  const kp_polygon *faces = ((const authoring *)context)->faces;
  return faces[first].zone == faces[second].zone &&
         fabsf(faces[first].ground.rise_x - faces[second].ground.rise_x) <= SAME_SLOPE &&
         fabsf(faces[first].ground.rise_z - faces[second].ground.rise_z) <= SAME_SLOPE;
}

static void add_polygon(void *context, const int *half_edges, int count) {
  authoring *work = context;
  kp_corner corners[KP_MOST_MERGED_CORNERS];
  for (int i = 0; i < count; i++)
    corners[i] = (kp_corner){work->points[work->indices[half_edges[i]]], KP_OPEN};
  kp_sheet_add(&work->sheet, &work->faces[half_edges[0] / 3], corners, count);
}

static kp_sheet make_sheet(const kp_authored_navmesh *authored) {
  const kp_mesh_definition *mesh = &authored->mesh;
  authoring work = {.authored = authored};
  int *welded = kp_weld(mesh->vertices, mesh->vertex_count);
  for (int i = 0; i < mesh->vertex_count; i++) arrput(work.points, kp_plan_of(mesh->vertices[i]));
  for (int triangle = 0; triangle < mesh->triangle_count; triangle++)
    add_triangle(&work, welded, triangle);
  kp_merge_triangles(&(kp_merging){work.points, work.indices, kp_array_count(work.faces), may_join,
                                   add_polygon, &work});
  arrfree(welded);
  arrfree(work.points);
  arrfree(work.indices);
  arrfree(work.faces);
  return work.sheet;
}

static int compare_placed(const void *first, const void *second) {
  const placed_polygon *a = first, *b = second;
  if (a->z != b->z) return a->z - b->z;
  return a->x != b->x ? a->x - b->x : a->polygon - b->polygon;
}

// A polygon goes, whole, to the tile that holds its first corner.
static void share_among_tiles(kp_navmesh *mesh, const kp_sheet *sheet) {
  placed_polygon *placed = NULL;
  for (int i = 0; i < kp_array_count(sheet->polygons); i++) {
    kp_plan point = sheet->corners[sheet->polygons[i].first].point;
    kp_tile_range range = kp_tiles_touching(&mesh->settings, (kp_plan_box){point, point});
    arrput(placed, ((placed_polygon){range.first_z, range.first_x, i}));
  }
  kp_array_sort(placed, compare_placed);
  for (int i = 0; i < kp_array_count(placed);) {
    kp_tile tile = {.x = placed[i].x, .z = placed[i].z};
    for (; i < kp_array_count(placed) && placed[i].x == tile.x && placed[i].z == tile.z; i++) {
      const kp_polygon *polygon = &sheet->polygons[placed[i].polygon];
      kp_sheet_add(&tile.baked, polygon, &sheet->corners[polygon->first], polygon->count);
    }
    kp_navmesh_put_tile(mesh, &tile);
  }
  arrfree(placed);
}

static kp_status check_authored(const kp_authored_navmesh *authored, kp_error *error) {
  const kp_mesh_definition *mesh = &authored->mesh;
  KP_TRY(kp_profile_check(&authored->profile, error));
  KP_TRY(kp_check_triangles(mesh, KP_MAX_NAVMESH_TRIANGLES, error));
  if (mesh->vertex_count < 0 || mesh->vertex_count > 3 * KP_MAX_NAVMESH_TRIANGLES) {
    return kp_misuse(error, "%d vertices is outside the limit of %d", mesh->vertex_count,
                     3 * KP_MAX_NAVMESH_TRIANGLES);
  }
  for (int i = 0; i < mesh->vertex_count; i++)
    KP_TRY(kp_check_vector("a vertex", mesh->vertices[i], error));
  for (int i = 0; authored->areas && i < mesh->triangle_count; i++) {
    if (authored->areas[i] >= KP_AREA_COUNT)
      return kp_misuse(error, "there is no area numbered %d", authored->areas[i]);
  }
  return KP_OK;
}

kp_status kp_navmesh_create(const kp_authored_navmesh *authored, kp_space **navmesh,
                            kp_error *error) {
  KP_TRY(check_authored(authored, error));
  kp_navmesh *mesh =
      kp_navmesh_make(&(kp_bake_settings){.tile = AUTHORED_TILE}, &authored->profile);
  if (!mesh) return kp_out_of_memory(error);
  kp_sheet sheet = make_sheet(authored);
  share_among_tiles(mesh, &sheet);
  kp_sheet_free(&sheet);
  int tiles = kp_array_count(mesh->tiles);
  if (tiles > 0 && tiles <= KP_MAX_NAVMESH_TILES) {
    *navmesh = &mesh->space;
    return KP_OK;
  }
  kp_space_release(&mesh->space);
  if (tiles == 0) return kp_fail(error, "empty", "no triangle has an area as seen from above");
  return kp_misuse(error, "a navmesh holds at most %d tiles", KP_MAX_NAVMESH_TILES);
}
