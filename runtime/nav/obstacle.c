#include "kipup/nav/obstacle.h"

#include "base/bounds.h"
#include "base/elementary.h"
#include "base/error.h"
#include "nav/common.h"

// Sorts borrowed obstacles after a space's own, and is never handed out.
#define BORROWED_ID UINT32_MAX

// An obstacle that was meant to end on a cell's edge may pass it by a rounding error.
#define TOUCH_TOLERANCE 1e-3F

kp_status kp_check_obstacle(const kp_obstacle *obstacle, kp_error *error) {
  KP_TRY(kp_check_vector("position", obstacle->position, error));
  KP_TRY(kp_check_positive(obstacle->round ? "diameter" : "size.x", obstacle->size.x, error));
  KP_TRY(kp_check_positive(obstacle->round ? "height" : "size.y", obstacle->size.y, error));
  if (!obstacle->round) KP_TRY(kp_check_positive("size.z", obstacle->size.z, error));
  return kp_check_range("yaw", obstacle->yaw, -KP_MAX_MAGNITUDE, KP_MAX_MAGNITUDE, error);
}

// Only a part's own doors are marked on its paths.
static kp_status check_fits(const kp_space *space, const kp_obstacle *obstacle, kp_error *error) {
  KP_TRY(kp_check_obstacle(obstacle, error));
  if (!obstacle->door || !space->kind->parts_version) return KP_OK;
  return kp_misuse(error, "add a door to the part that it is in, and not to the joined space");
}

static kp_placed_obstacle place(const kp_obstacle *obstacle, uint32_t id) {
  kp_placed_obstacle placed = {*obstacle, .cosine = 1, .id = id};
  if (obstacle->round) {
    placed.shape.size.z = obstacle->size.x;
  } else {
    placed.cosine = kp_cosf(obstacle->yaw);
    placed.sine = kp_sinf(obstacle->yaw);
  }
  kp_vec3 half = kp_scale(placed.shape.size, 0.5F);
  float along = fabsf(placed.cosine);
  float across = fabsf(placed.sine);
  kp_vec3 reach = {half.x * along + half.z * across, half.y, half.x * across + half.z * along};
  placed.bounds =
      (kp_bounds){kp_subtract(obstacle->position, reach), kp_add(obstacle->position, reach)};
  return placed;
}

// The index of the first obstacle whose id is at least this one.
static int lower_bound(const kp_space *space, uint32_t id) {
  int low = 0;
  int high = kp_array_count(space->obstacles);
  while (low < high) {
    int middle = (low + high) / 2;
    if (space->obstacles[middle].id < id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static kp_status resolve(const kp_space *space, uint32_t id, int *index, kp_error *error) {
  *index = lower_bound(space, id);
  bool found = *index < kp_array_count(space->obstacles) && space->obstacles[*index].id == id;
  return found && id != BORROWED_ID ? KP_OK : kp_misuse(error, "the obstacle has been destroyed");
}

static void measure_run(kp_space *space, int run) {
  kp_bounds bounds = KP_EMPTY_BOUNDS;
  for (int i = run * KP_OBSTACLE_RUN;
       i < (run + 1) * KP_OBSTACLE_RUN && i < arrlen(space->obstacles); i++)
    bounds = kp_bounds_union(bounds, space->obstacles[i].bounds);
  space->obstacle_runs[run] = bounds;
}

// For when the obstacles from this index on have moved in the array.
static void measure_runs_from(kp_space *space, int index) {
  kp_array_resize(space->obstacle_runs,
                  (arrlen(space->obstacles) + KP_OBSTACLE_RUN - 1) / KP_OBSTACLE_RUN);
  for (int run = index / KP_OBSTACLE_RUN; run < kp_array_count(space->obstacle_runs); run++)
    measure_run(space, run);
}

static void note_change(kp_space *space, kp_bounds region) {
  space->overlay_edits++;
  space->kind->overlay_changed(space, region);
}

kp_status kp_space_add_obstacle(kp_space *space, const kp_obstacle *obstacle, uint32_t *id,
                                kp_error *error) {
  KP_TRY(check_fits(space, obstacle, error));
  int own_count = lower_bound(space, BORROWED_ID);
  if (own_count == KP_MAX_OBSTACLES || space->last_obstacle_id + 1 == BORROWED_ID) {
    return kp_misuse(error, "a space holds at most %d obstacles", KP_MAX_OBSTACLES);
  }
  *id = ++space->last_obstacle_id;
  kp_placed_obstacle placed = place(obstacle, *id);
  arrins(space->obstacles, (size_t)own_count, placed);
  measure_runs_from(space, own_count);
  note_change(space, placed.bounds);
  return KP_OK;
}

kp_status kp_space_get_obstacle(const kp_space *space, uint32_t id, kp_obstacle *obstacle,
                                kp_error *error) {
  int index;
  KP_TRY(resolve(space, id, &index, error));
  *obstacle = space->obstacles[index].shape;
  return KP_OK;
}

static bool is_same(const kp_obstacle *a, const kp_obstacle *b) {
  return kp_distance(a->position, b->position) == 0 && kp_distance(a->size, b->size) == 0 &&
         a->yaw == b->yaw && a->round == b->round && a->door == b->door && a->open == b->open;
}

kp_status kp_space_set_obstacle(kp_space *space, uint32_t id, const kp_obstacle *obstacle,
                                kp_error *error) {
  int index;
  KP_TRY(resolve(space, id, &index, error));
  KP_TRY(check_fits(space, obstacle, error));
  kp_placed_obstacle before = space->obstacles[index];
  kp_placed_obstacle after = place(obstacle, id);
  if (is_same(&before.shape, &after.shape)) return KP_OK;
  space->obstacles[index] = after;
  measure_run(space, index / KP_OBSTACLE_RUN);
  if (kp_bounds_overlap(before.bounds, after.bounds)) {
    note_change(space, kp_bounds_union(before.bounds, after.bounds));
  } else {
    note_change(space, before.bounds);
    note_change(space, after.bounds);
  }
  return KP_OK;
}

kp_status kp_space_remove_obstacle(kp_space *space, uint32_t id, kp_error *error) {
  int index;
  KP_TRY(resolve(space, id, &index, error));
  kp_bounds region = space->obstacles[index].bounds;
  arrdel(space->obstacles, index);
  measure_runs_from(space, index);
  note_change(space, region);
  return KP_OK;
}

uint32_t kp_space_next_obstacle(const kp_space *space, uint32_t after) {
  if (after >= space->last_obstacle_id) return 0;
  int index = lower_bound(space, after + 1);
  bool found = index < kp_array_count(space->obstacles) && !space->obstacles[index].lender;
  return found ? space->obstacles[index].id : 0;
}

void kp_overlay_lend(const kp_space *lender, kp_space *part, kp_bounds changed) {
  // The order of cuts shapes a navmesh's polygons, so the others keep theirs.
  int kept = 0;
  for (int i = 0; i < kp_array_count(part->obstacles); i++) {
    if (part->obstacles[i].lender != lender) part->obstacles[kept++] = part->obstacles[i];
  }
  if (part->obstacles) kp_array_resize(part->obstacles, kept);
  for (int i = 0; i < kp_array_count(lender->obstacles); i++) {
    kp_placed_obstacle copy = lender->obstacles[i];
    copy.id = BORROWED_ID;
    copy.lender = lender;
    arrput(part->obstacles, copy);
  }
  measure_runs_from(part, lower_bound(part, BORROWED_ID));
  note_change(part, changed);
}

void kp_overlay_bequeath(const kp_space *lender, kp_space *part) {
  for (int i = 0; i < kp_array_count(part->obstacles); i++) {
    if (part->obstacles[i].lender == lender) part->obstacles[i].lender = part;
  }
}

// Separating axes: those of the box, and then those of the obstacle.
bool kp_obstacle_enters(const kp_placed_obstacle *obstacle, kp_bounds box) {
  kp_vec3 half = kp_scale(obstacle->shape.size, 0.5F);
  float thinnest = kp_min(kp_min(half.x, half.y), half.z);
  box = kp_bounds_grown(box, -kp_min(TOUCH_TOLERANCE, thinnest / 2));
  if (!kp_bounds_overlap(obstacle->bounds, box)) return false;

  kp_vec3 center = obstacle->shape.position;
  if (obstacle->shape.round) {
    kp_vec3 closest = kp_lowest(kp_highest(center, box.lower), box.upper);
    return kp_length(kp_level(kp_subtract(closest, center))) <= half.x;
  }
  kp_vec3 offset = kp_subtract(kp_bounds_center(box), center);
  kp_vec3 reach = kp_scale(kp_subtract(box.upper, box.lower), 0.5F);
  kp_vec3 right = {obstacle->cosine, 0, -obstacle->sine};
  kp_vec3 back = {obstacle->sine, 0, obstacle->cosine};
  return fabsf(kp_dot(offset, right)) <= half.x + kp_dot(reach, kp_abs(right)) &&
         fabsf(kp_dot(offset, back)) <= half.z + kp_dot(reach, kp_abs(back));
}
