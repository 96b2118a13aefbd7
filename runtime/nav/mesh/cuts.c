// Cuts a navmesh's areas and obstacles into its graph.
#include "base/elementary.h"
#include "nav/mesh/navmesh.h"

#define TAN_22_5_DEGREES 0.41421357
#define COS_15_DEGREES 0.96592582

// Covers how far a cut may be moved to meet a corner that is there already.
#define CUT_ALLOWANCE 0.003

// An area that was meant to stand on the ground may miss it by this much.
#define AREA_ALLOWANCE 0.1F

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
  int stride = margin > 0 ? 1 : 2; // With no margin, the corners coincide in pairs.
  for (int i = 0; i < 8; i += stride) {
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

static bool reaches_stale(const kp_navmesh *mesh, kp_bounds bounds) {
  return kp_bounds_overlap(reach_of(mesh, bounds), mesh->graph.stale_bounds);
}

static void cut_area(kp_navmesh *mesh, const kp_area_volume *volume) {
  kp_bounds bounds = kp_area_volume_bounds(volume);
  if (!reaches_stale(mesh, bounds)) return;
  kp_cutter cutter = cutter_for(&volume->shape, 0);
  cutter.low -= AREA_ALLOWANCE;
  cutter.high += AREA_ALLOWANCE;
  cutter.effect = KP_CUT_AREA;
  cutter.area = volume->area;
  kp_graph_cut(&mesh->graph, &cutter, reach_of(mesh, bounds));
}

static void cut_obstacle(kp_navmesh *mesh, const kp_placed_obstacle *obstacle) {
  if (obstacle->shape.open || !reaches_stale(mesh, obstacle->bounds)) return;
  const kp_profile *own = &mesh->space.own_profile;
  kp_cutter cutter = cutter_for(&obstacle->shape, clearance_of(mesh));
  cutter.low -= own->height + own->margin;
  cutter.effect = obstacle->shape.door ? KP_CUT_DOOR : KP_CUT_HOLE;
  kp_graph_cut(&mesh->graph, &cutter, reach_of(mesh, obstacle->bounds));
}

void kp_navmesh_touch(kp_navmesh *mesh, kp_bounds region) {
  if (mesh->is_joined) kp_graph_spoil(&mesh->graph, reach_of(mesh, region));
}

void kp_navmesh_touch_all(kp_navmesh *mesh) {
  for (int i = 0; i < kp_array_count(mesh->areas); i++)
    kp_navmesh_touch(mesh, kp_area_volume_bounds(&mesh->areas[i].volume));
  for (int i = 0; i < kp_array_count(mesh->space.obstacles); i++)
    kp_navmesh_touch(mesh, mesh->space.obstacles[i].bounds);
}

void kp_navmesh_cut(kp_navmesh *mesh) {
  for (int i = 0; i < kp_array_count(mesh->areas); i++) cut_area(mesh, &mesh->areas[i].volume);
  const kp_space *space = &mesh->space;
  for (int i = 0; i < kp_array_count(space->obstacles); i++) {
    if (i % KP_OBSTACLE_RUN == 0 && !reaches_stale(mesh, space->obstacle_runs[i / KP_OBSTACLE_RUN]))
      i += KP_OBSTACLE_RUN - 1;
    else
      cut_obstacle(mesh, &space->obstacles[i]);
  }
  kp_graph_mend(&mesh->graph, kp_navmesh_range(mesh, 0));
}
