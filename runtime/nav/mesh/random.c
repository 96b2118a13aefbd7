// Random points, by rejection: a point is drawn from the polygons' boxes, each as likely as it is
// large, until one lands on ground that is wanted. That is uniform over any such ground.
#include "base/random.h"
#include "base/error.h"
#include "nav/mesh/navmesh.h"

enum { TRIES_ANYWHERE = 64, TRIES_AMONG_WANTED = 4096 };

typedef struct drawing {
  kp_graph *graph;
  kp_rules rules;
  kp_random random;
  const int *labels; // With `island`, or NULL for any island.
  int island;
  kp_vec3 center;
  double within;
  kp_plan_box limit;
} drawing;

static kp_plan_box box_of(const drawing *work, int polygon) {
  kp_plan_box box = work->graph->boxes[polygon], limit = work->limit;
  return (kp_plan_box){
      {kp_most(box.lower.x, limit.lower.x), kp_most(box.lower.z, limit.lower.z)},
      {kp_least(box.upper.x, limit.upper.x), kp_least(box.upper.z, limit.upper.z)}};
}

static bool is_wanted(const drawing *work, int polygon) {
  return kp_may_enter(work->graph, &work->rules, polygon) &&
         (!work->labels || work->labels[polygon] == work->island);
}

static void sum_areas(const drawing *work, bool wanted_only, double **sums) {
  double sum = 0;
  for (int polygon = 0; polygon < kp_graph_polygon_count(work->graph); polygon++) {
    kp_plan_box box = box_of(work, polygon);
    if (!wanted_only || is_wanted(work, polygon)) {
      sum += kp_most(box.upper.x - box.lower.x, 0) * kp_most(box.upper.z - box.lower.z, 0);
    }
    arrput(*sums, sum);
  }
}

static int pick_polygon(drawing *work, const double *sums) {
  double target = kp_random_fraction(&work->random) * arrlast(sums);
  int low = 0, high = kp_array_count(sums) - 1;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sums[middle] <= target)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool draw_point(drawing *work, const double *sums, int tries, kp_vec3 *point) {
  for (; tries > 0 && arrlen(sums) > 0 && arrlast(sums) > 0; tries--) {
    kp_place place = {.polygon = pick_polygon(work, sums)};
    kp_plan_box box = box_of(work, place.polygon);
    place.point.x = box.lower.x + (box.upper.x - box.lower.x) * kp_random_fraction(&work->random);
    place.point.z = box.lower.z + (box.upper.z - box.lower.z) * kp_random_fraction(&work->random);
    if (!is_wanted(work, place.polygon) ||
        !kp_polygon_contains(work->graph, place.polygon, place.point))
      continue;
    kp_vec3 position = kp_place_position(work->graph, place);
    if (kp_distance(position, work->center) > work->within) continue;
    *point = position;
    return true;
  }
  return false;
}

static kp_status keep_near(drawing *work, const kp_navmesh *mesh, const kp_random_request *request,
                           kp_error *error) {
  kp_vec3 from = *request->from;
  KP_TRY(kp_check_vector("from", from, error));
  KP_TRY(kp_check_not_negative("within", request->within, error));
  kp_place start = kp_graph_locate(work->graph, &work->rules, from, kp_navmesh_range(mesh, 0));
  if (start.polygon < 0) {
    return kp_fail(error, "no_room", "the body cannot stand at (%g, %g, %g)", from.x, from.y,
                   from.z);
  }
  work->labels = kp_graph_islands(work->graph, &work->rules)->labels;
  work->island = work->labels[start.polygon];
  work->center = from;
  if (request->within == 0) return KP_OK;
  work->within = request->within;
  work->limit =
      kp_plan_box_grown(kp_plan_box_around(kp_plan_of(from), kp_plan_of(from)), request->within);
  return KP_OK;
}

kp_status kp_navmesh_random_point(kp_space *navmesh, const kp_random_request *request,
                                  kp_vec3 *point, kp_error *error) {
  const kp_profile *profile = request->profile;
  KP_TRY(kp_check_navmesh(navmesh, error));
  KP_TRY(kp_space_accept_profile(navmesh, &profile, error));
  kp_graph *graph = kp_navmesh_graph((kp_navmesh *)navmesh);
  drawing work = {graph,
                  kp_graph_rules(graph, profile),
                  {request->seed},
                  .within = INFINITY,
                  .limit = {{-INFINITY, -INFINITY}, {INFINITY, INFINITY}}};
  work.random.state = kp_random_next(&work.random);
  if (arrlen(graph->box_areas) == 0) sum_areas(&work, false, &graph->box_areas);
  if (request->from) KP_TRY(keep_near(&work, (kp_navmesh *)navmesh, request, error));
  if (work.within == INFINITY && draw_point(&work, graph->box_areas, TRIES_ANYWHERE, point))
    return KP_OK;
  double *sums = NULL;
  sum_areas(&work, true, &sums);
  bool found = draw_point(&work, sums, TRIES_AMONG_WANTED, point);
  arrfree(sums);
  return found ? KP_OK : kp_fail(error, "no_room", "there is no ground to choose from");
}
