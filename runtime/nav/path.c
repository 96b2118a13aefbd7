#include "kipup/nav/path.h"

#include <string.h>

#include "base/draw.h"
#include "base/vector.h"
#include "nav/common.h"

// Lifts a drawn path clear of the floor.
#define DRAWN_HEIGHT 0.05F

void kp_path_free(kp_path *path) {
  arrfree(path->points);
  *path = (kp_path){0};
}

void kp_path_clear(kp_path *path) {
  kp_array_clear(path->points);
  *path = (kp_path){.points = path->points};
}

void kp_path_copy(kp_path *copy, const kp_path *path) {
  kp_path_point *points = copy->points;
  kp_array_clear(points);
  memcpy(arraddnptr(points, path->count), path->points, path->count * sizeof *points);
  *copy = *path;
  copy->points = points;
}

double kp_path_measure(const kp_path *path) {
  double length = 0;
  for (int i = 0; i + 1 < path->count; i++) {
    if (path->points[i].link == KP_LINK_TELEPORT) continue;
    kp_vec3 from = path->points[i].position;
    kp_vec3 to = path->points[i + 1].position;
    double x = (double)to.x - from.x;
    double y = (double)to.y - from.y;
    double z = (double)to.z - from.z;
    length += sqrt(x * x + y * y + z * z);
  }
  return length;
}

int kp_path_first_blocked(const kp_path *path, kp_space *space, int first) {
  if (path->version == kp_space_version(space)) return -1;
  const kp_profile *profile = &path->profile;
  if (kp_space_accept_profile(space, &profile, NULL) != KP_OK) return first < 0 ? 0 : first;
  for (int i = first < 0 ? 0 : first; i + 1 < path->count; i++) {
    const kp_path_point *from = &path->points[i];
    if (!space->kind->is_open(space, profile, from, from + 1)) return i;
    if (kp_meets_unmarked_door(space, profile, from, from + 1)) return i;
  }
  return -1;
}

static kp_vec3 drawn_position(const kp_path_point *point) {
  return kp_add_scaled(point->position, KP_UP, point->afloat ? 0 : DRAWN_HEIGHT);
}

void kp_path_draw(const kp_path *path, kp_world *world) {
  if (!kp_is_drawing(world, KP_DRAW_PATHS) || path->count == 0) return;
  kp_pen pen = {.layer = KP_DRAW_PATHS};
  for (int i = 0; i + 1 < path->count; i++) {
    const kp_path_point *from = &path->points[i];
    pen.color = from->link == KP_LINK_NONE ? 0 : KP_LINK_COLOR;
    kp_draw_line(world, pen, drawn_position(from), drawn_position(from + 1));
  }
  pen.color = path->partial ? KP_COLOR_REFUSED : 0;
  kp_draw_point(world, pen, drawn_position(&path->points[path->count - 1]));
}
