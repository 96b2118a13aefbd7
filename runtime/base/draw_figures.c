// Figures that the draw list holds as lines and triangles, so that a renderer needs few kinds.
#include "base/draw.h"
#include "base/elementary.h"
#include "base/vector.h"

#define SEGMENTS_IN_A_TURN 48
#define POINT_SIZE 0.04F
#define LONGEST_ARROW_HEAD 0.2F

// A filled figure is a veil inside a firm outline, so that it hides nothing.
static kp_pen veil_of(kp_pen pen) {
  uint32_t color = pen.color ? pen.color : kp_draw_layer_color(pen.layer);
  pen.color = (color & 0xFFFFFF00) | ((color & 0xFF) / 5 + 1);
  return pen;
}

static kp_vec3 turned(kp_vec3 vector, kp_vec3 unit_axis, float angle) {
  kp_vec3 part = kp_scale(unit_axis, kp_sinf(angle / 2));
  return kp_rotate((kp_quat){part.x, part.y, part.z, kp_cosf(angle / 2)}, vector);
}

void kp_draw_point(const kp_world *world, kp_pen pen, kp_vec3 point) {
  const kp_vec3 axes[] = {KP_RIGHT, KP_UP, KP_FORWARD};
  for (int i = 0; i < 3; i++) {
    kp_draw_line(world, pen, kp_add_scaled(point, axes[i], -POINT_SIZE),
                 kp_add_scaled(point, axes[i], POINT_SIZE));
  }
}

void kp_draw_arrow(const kp_world *world, kp_pen pen, kp_vec3 from, kp_vec3 to) {
  kp_vec3 along = kp_unit_or(kp_subtract(to, from), KP_UP);
  kp_vec3 side = kp_unit_or(kp_cross(along, KP_UP), KP_RIGHT);
  float head = kp_min(kp_distance(from, to) / 4, LONGEST_ARROW_HEAD);
  kp_vec3 neck = kp_add_scaled(to, along, -head);
  kp_draw_line(world, pen, from, to);
  for (int barb = 0; barb < 4; barb++) {
    kp_draw_line(world, pen, to, kp_add_scaled(neck, side, head / 3));
    side = kp_cross(along, side);
  }
}

static void draw_rim(const kp_world *world, kp_pen pen, kp_vec3 center, kp_vec3 spoke,
                     kp_vec3 unit_axis, float angle) {
  int segments = 1 + (int)(fabsf(angle) * (SEGMENTS_IN_A_TURN - 1) / (2 * KP_PI));
  kp_vec3 last = kp_add(center, spoke);
  for (int i = 1; i <= segments; i++) {
    kp_vec3 next = kp_add(center, turned(spoke, unit_axis, angle * (float)i / (float)segments));
    kp_draw_line(world, pen, last, next);
    if (pen.filled) kp_draw_triangle(world, veil_of(pen), center, last, next);
    last = next;
  }
}

void kp_draw_arc(const kp_world *world, kp_pen pen, kp_vec3 center, kp_vec3 spoke, kp_vec3 axis,
                 float angle) {
  if (!world->draw) return;
  axis = kp_unit_or(axis, KP_UP);
  angle = kp_clamp(angle, -2 * KP_PI, 2 * KP_PI);
  draw_rim(world, pen, center, spoke, axis, angle);
  if (fabsf(angle) == 2 * KP_PI) return;
  kp_draw_line(world, pen, center, kp_add(center, spoke));
  kp_draw_line(world, pen, center, kp_add(center, turned(spoke, axis, angle)));
}

// A level fan. The upright one and the circle where the cone meets its sphere are faint, because
// a few guards would otherwise fill the view with lines.
void kp_draw_cone(const kp_world *world, kp_pen pen, kp_vec3 apex, kp_vec3 reach,
                  float half_angle) {
  if (!world->draw) return;
  half_angle = kp_clamp(half_angle, 0, KP_PI);
  kp_vec3 along = kp_unit_or(reach, KP_FORWARD);
  kp_vec3 side = kp_unit_or(kp_cross(along, KP_UP), KP_RIGHT);
  kp_vec3 above = kp_cross(side, along);
  kp_vec3 edge = turned(reach, above, -half_angle);
  kp_draw_arc(world, pen, apex, edge, above, 2 * half_angle);
  pen = veil_of(pen);
  pen.filled = false;
  kp_draw_arc(world, pen, apex, turned(reach, side, -half_angle), side, 2 * half_angle);
  draw_rim(world, pen, apex, edge, along, 2 * KP_PI);
}
