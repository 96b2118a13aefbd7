// The gap between convex sets is the widest gap between their shadows on any axis. The best axis
// is at right angles to the nearest features, so trying every pair and triple of points finds it.
#include "support/brute_force.h"

#include <stdlib.h>

#include "support/test.h"

int trial_count(int quick) { return getenv("KIPUP_FULL") ? 50 * quick : quick; }

float roll_length(dice *roll, float least, float most) {
  float length = kp_random_between(&roll->random, least, most);
  return roll->square ? ceilf(4 * length) / 4 : length;
}

static kp_vec3 roll_between(dice *roll, float least, float most) {
  float x = roll_length(roll, least, most);
  float y = roll_length(roll, least, most);
  return (kp_vec3){x, y, roll_length(roll, least, most)};
}

kp_vec3 roll_vector(dice *roll, float most) { return roll_between(roll, -most, most); }

kp_quat roll_rotation(dice *roll) {
  static const kp_quat square[] = {
      {0, 0, 0, 1}, {0.5F, 0.5F, 0.5F, 0.5F}, {0, 0.70710678F, 0, 0.70710678F}};
  if (roll->square) return square[kp_random_below(&roll->random, 3)];
  kp_vec3 axis = roll_vector(roll, 1);
  return kp_quat_axis_angle(axis, roll_length(roll, -4, 4));
}

static void add_blob(model *made, kp_transform place, const kp_vec3 *points, int count,
                     float radius) {
  blob *added = &made->blobs[made->count++];
  *added = (blob){.count = count, .radius = radius};
  for (int i = 0; i < count; i++) {
    added->points[i] = kp_precise_of(kp_rotate(made->rotation, kp_to_world(place, points[i])));
  }
}

static kp_shape *roll_convex(dice *roll, kp_shape_kind kind, model *made, kp_transform place) {
  kp_shape *shape = NULL;
  kp_vec3 half = roll_between(roll, 0.02F, 0.8F);
  kp_vec3 points[8] = {{0, -half.y, 0}, {0, half.y, 0}};
  if (kind == KP_SPHERE) {
    assert_ok(kp_shape_create_sphere(half.x, &shape, NULL));
    add_blob(made, place, &KP_ZERO, 1, half.x);
  } else if (kind == KP_CAPSULE) {
    assert_ok(kp_shape_create_capsule(half.x, 2 * (half.x + half.y), &shape, NULL));
    add_blob(made, place, points, 2, half.x);
  } else if (kind == KP_BOX) {
    for (int i = 0; i < 8; i++) {
      points[i] = kp_multiply(half, (kp_vec3){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1});
    }
    assert_ok(kp_shape_create_box(kp_scale(half, 2), &shape, NULL));
    add_blob(made, place, points, 8, 0);
  } else {
    do {
      for (int i = 0; i < 7; i++) points[i] = roll_vector(roll, 0.8F);
    } while (kp_shape_create_hull(points, 7, &shape, NULL) != KP_OK);
    add_blob(made, place, points, 7, 0);
  }
  return shape;
}

#define UNMOVED ((kp_transform){KP_ZERO, KP_IDENTITY})

static void roll_mesh(dice *roll, model *made) {
  enum { TRIANGLES = 9 };
  kp_vec3 vertices[3 * TRIANGLES];
  uint32_t indices[3 * TRIANGLES];
  for (int i = 0; i < 3 * TRIANGLES; i += 3) {
    do {
      kp_vec3 middle = roll_vector(roll, 0.7F);
      for (int j = i; j < i + 3; j++) vertices[j] = kp_add(middle, roll_vector(roll, 0.6F));
    } while (kp_length(kp_triangle_normal(vertices[i], vertices[i + 1], vertices[i + 2])) == 0);
    for (int j = i; j < i + 3; j++) indices[j] = (uint32_t)j;
    add_blob(made, UNMOVED, &vertices[i], 3, 0);
  }
  kp_mesh_definition mesh = {vertices, 3 * TRIANGLES, indices, TRIANGLES, NULL, 0};
  assert_ok(kp_shape_create_mesh(&mesh, &made->shape, NULL));
}

static void roll_height_field(dice *roll, model *made) {
  float heights[16];
  for (int i = 0; i < 16; i++) heights[i] = roll_length(roll, -0.3F, 0.3F);
  bool holes[9] = {false};
  holes[kp_random_below(&roll->random, 9)] = true;
  for (int cell = 0; cell < 9; cell++) {
    kp_vec3 corners[4];
    for (int i = 0; i < 4; i++) {
      int column = cell % 3 + i / 2;
      int row = cell / 3 + i % 2;
      corners[i] = (kp_vec3){0.5F * (float)column, heights[4 * row + column], 0.5F * (float)row};
    }
    for (int half = 0; half < 2 && !holes[cell]; half++)
      add_blob(made, UNMOVED, corners + half, 3, 0);
  }
  kp_height_field_definition field = {heights, 4, 4, 0.5F, holes};
  assert_ok(kp_shape_create_height_field(&field, &made->shape, NULL));
}

static void roll_compound(dice *roll, model *made) {
  kp_child children[5];
  for (int i = 0; i < 5; i++) {
    children[i].transform.position = roll_vector(roll, 1);
    children[i].transform.rotation = roll_rotation(roll);
    children[i].shape = roll_convex(roll, i % 4, made, children[i].transform);
  }
  assert_ok(kp_shape_create_compound(children, 5, &made->shape, NULL));
  for (int i = 0; i < 5; i++) kp_shape_release(children[i].shape);
}

model roll_model(dice *roll, kp_shape_kind kind) {
  model made = {.rotation = roll_rotation(roll)};
  if (kind <= KP_HULL) made.shape = roll_convex(roll, kind, &made, UNMOVED);
  if (kind == KP_MESH) roll_mesh(roll, &made);
  if (kind == KP_HEIGHT_FIELD) roll_height_field(roll, &made);
  if (kind == KP_COMPOUND) roll_compound(roll, &made);
  return made;
}

static void cast_shadow(const blob *solid, kp_precise axis, double shadow[2]) {
  double least = DBL_MAX;
  double most = -DBL_MAX;
  for (int i = 0; i < solid->count; i++) {
    double place = kp_precise_dot(solid->points[i], axis);
    least = place < least ? place : least;
    most = place > most ? place : most;
  }
  shadow[0] = least - solid->radius;
  shadow[1] = most + solid->radius;
}

double brute_gap_along(const blob *mover, kp_precise offset, const blob *other, kp_precise axis) {
  double own[2];
  double others[2];
  cast_shadow(mover, axis, own);
  cast_shadow(other, axis, others);
  return own[0] + kp_precise_dot(offset, axis) - others[1];
}

typedef struct contest {
  blob sides[2];
  double widest;
} contest;

static void try_axis(contest *axes, kp_precise axis) {
  if (kp_precise_dot(axis, axis) < 1e-24) return;
  double shadows[2][2];
  axis = kp_precise_unit(axis);
  for (int i = 0; i < 2; i++) cast_shadow(&axes->sides[i], axis, shadows[i]);
  for (int i = 0; i < 2; i++) {
    double gap = shadows[i][0] - shadows[1 - i][1];
    if (gap > axes->widest) axes->widest = gap;
  }
}

static void try_edge(contest *axes, int side, int first, int second) {
  const blob *own = &axes->sides[side];
  const blob *other = &axes->sides[1 - side];
  kp_precise start = own->points[first];
  kp_precise edge = kp_precise_subtract(own->points[second], start);
  try_axis(axes, kp_precise_cross(edge, (kp_precise){0.3, 0.5, 0.7}));
  for (int i = second + 1; i < own->count; i++) {
    try_axis(axes, kp_precise_cross(edge, kp_precise_subtract(own->points[i], start)));
  }
  for (int i = 0; i < other->count; i++) {
    try_axis(axes, kp_precise_cross(
                       edge, kp_precise_cross(edge, kp_precise_subtract(other->points[i], start))));
    for (int j = 0; j < i && side == 0; j++) {
      try_axis(axes,
               kp_precise_cross(edge, kp_precise_subtract(other->points[i], other->points[j])));
    }
  }
}

// It may stop early, with less than the gap, once that is known to be above `enough`.
static double blob_gap(const blob *mover, kp_precise offset, const blob *other, double enough) {
  contest axes = {{*mover, *other}, -DBL_MAX};
  kp_precise *moved = axes.sides[0].points;
  for (int i = 0; i < mover->count; i++) moved[i] = kp_precise_add_scaled(moved[i], offset, 1);
  try_axis(&axes, (kp_precise){0, 1, 0});
  for (int i = 0; i < mover->count * other->count; i++) {
    try_axis(&axes, kp_precise_subtract(moved[i / other->count], other->points[i % other->count]));
  }
  for (int side = 0; side < 2; side++) {
    for (int first = 0; first < axes.sides[side].count && axes.widest <= enough; first++) {
      for (int second = first + 1; second < axes.sides[side].count; second++)
        try_edge(&axes, side, first, second);
    }
  }
  return axes.widest;
}

double brute_gap(const blob *mover, kp_precise offset, const model *other) {
  double least = DBL_MAX;
  for (int i = 0; i < other->count; i++)
    least = fmin(least, blob_gap(mover, offset, &other->blobs[i], least));
  return least;
}

// A golden-section search, since the gap is a convex function of the offset. The gap changes no
// faster than the offset does, which ends most searches early.
static bool blob_gap_falls_below(const blob *mover, kp_precise from, kp_precise way,
                                 const blob *other, double gap) {
  double length = sqrt(kp_precise_dot(way, way));
  double ends[2] = {0, 1};
  double best = 0.381966;
  double least = blob_gap(mover, kp_precise_add_scaled(from, way, best), other, DBL_MAX);
  for (int step = 0; step < 26 && least >= gap; step++) {
    if (least - fabs(ends[1] - ends[0]) * length >= gap) break;
    int wide = fabs(ends[1] - best) > fabs(ends[0] - best);
    double next = best + 0.381966 * (ends[wide] - best);
    double value = blob_gap(mover, kp_precise_add_scaled(from, way, next), other, least);
    if (value < least) {
      ends[1 - wide] = best;
      best = next;
      least = value;
    } else {
      ends[wide] = next;
    }
  }
  return least < gap;
}

bool brute_gap_falls_below(const blob *mover, kp_precise from, kp_precise to, const model *other,
                           double gap) {
  for (int i = 0; i < other->count; i++) {
    if (blob_gap_falls_below(mover, from, kp_precise_subtract(to, from), &other->blobs[i], gap))
      return true;
  }
  return false;
}
