// Shapes as lines.
#include "render/batches.h"

// More would take seconds to draw and show nothing more.
#define MAX_LINE_VERTICES 4000000

#define GROUND_LINES 20
#define GROUND_COLOR 0x5B6678FFU

typedef struct tracer {
  flat_vertex **lines;
  rgba color;
} tracer;

static void trace(tracer pen, vec3s from, vec3s to) {
  if (count_of(*pen.lines) >= MAX_LINE_VERTICES) return;
  arrput(*pen.lines, ((flat_vertex){from, pen.color}));
  arrput(*pen.lines, ((flat_vertex){to, pen.color}));
}

static void trace_triangle(tracer pen, const vec3s corners[3]) {
  for (int i = 0; i < 3; i++) trace(pen, corners[i], corners[(i + 1) % 3]);
}

static void trace_circle(tracer pen, vec3s center, vec3s first, vec3s second, int segments) {
  vec3s last = glms_vec3_add(center, first);
  for (int i = 1; i <= segments; i++) {
    float angle = 2 * GLM_PIf * (float)i / (float)segments;
    vec3s next = add_scaled(add_scaled(center, first, cosf(angle)), second, sinf(angle));
    trace(pen, last, next);
    last = next;
  }
}

static void trace_sphere(tracer pen, vec3s center, const vec3s spokes[3], int segments) {
  for (int i = 0; i < 3; i++) trace_circle(pen, center, spokes[i], spokes[(i + 1) % 3], segments);
}

// Both spheres are drawn whole, because they are what a capsule's two points mean.
static void trace_capsule(tracer pen, const kp_drawn_capsule *capsule, const view *seen) {
  vec3s start = to_vector(capsule->point0);
  vec3s end = to_vector(capsule->point1);
  float length = glms_vec3_distance(start, end);
  if (!lens_sees(&seen->camera, start, length + capsule->radius)) return;
  vec3s along = length > 1e-5F ? glms_vec3_sub(end, start) : vector(0, 1, 0);
  along = glms_vec3_normalize(along);
  vec3s side =
      glms_vec3_cross(along, fabsf(along.raw[1]) < 0.9F ? vector(0, 1, 0) : vector(0, 0, 1));
  vec3s spokes[3] = {along, side, glms_vec3_cross(along, side)};
  for (int i = 0; i < 3; i++) spokes[i] = glms_vec3_scale_as(spokes[i], capsule->radius);
  int segments = 4 * (int)glm_clamp(sqrtf(view_pixels(seen, start, capsule->radius)) * 1.5F, 2, 16);
  trace_sphere(pen, start, spokes, segments);
  if (length <= 1e-5F) return;
  trace_sphere(pen, end, spokes, segments);
  for (int i = 0; i < 4; i++) {
    vec3s spoke = glms_vec3_scale(spokes[1 + i / 2], i % 2 ? 1 : -1);
    trace(pen, glms_vec3_add(start, spoke), glms_vec3_add(end, spoke));
  }
}

static void trace_box(tracer pen, const kp_drawn_box *box) {
  for (int corner = 0; corner < 8; corner++) {
    for (int axis = 1; axis < 8; axis *= 2) {
      if (corner & axis) trace(pen, box_corner(box, corner), box_corner(box, corner ^ axis));
    }
  }
}

static void trace_mesh(tracer pen, const kp_drawn_mesh *mesh) {
  for (int first = 0; first < 3 * mesh->triangle_count; first += 3) {
    vec3s corners[3];
    for (int i = 0; i < 3; i++) {
      corners[i] = placed(mesh->frame, to_vector(mesh->vertices[mesh->indices[first + i]]));
    }
    trace_triangle(pen, corners);
  }
}

// Joints and contacts lie inside bodies, so they have to show through. A level's worth of
// navigation edges must not.
static hiding hiding_of(kp_draw_layer layer) {
  if (layer == KP_DRAW_JOINTS || layer == KP_DRAW_CONTACTS) return HIDDEN_CLEAR;
  return layer == KP_DRAW_NAVIGATION || layer == KP_DRAW_COLLIDERS ? HIDDEN_GONE : HIDDEN_FAINT;
}

void batches_add_outline(batches *self, const kp_draw_item *item, const view *seen) {
  tracer pen = {&self->lines[hiding_of(item->pen.layer)], to_rgba(item->pen.color)};
  const kp_vec3 *points = item->points;
  switch (item->kind) {
  case KP_DRAW_LINE: trace(pen, to_vector(points[0]), to_vector(points[1])); break;
  case KP_DRAW_TRIANGLE:
    trace_triangle(pen,
                   (vec3s[]){to_vector(points[0]), to_vector(points[1]), to_vector(points[2])});
    break;
  case KP_DRAW_CAPSULE: trace_capsule(pen, &item->capsule, seen); break;
  case KP_DRAW_BOX: trace_box(pen, &item->box); break;
  case KP_DRAW_MESH: trace_mesh(pen, &item->mesh); break;
  case KP_DRAW_TEXT: break;
  }
}

void batches_add_ground(batches *self, const view *seen) {
  float spacing = seen->distance > 30 ? 10 : 1;
  float reach = GROUND_LINES * spacing;
  vec3s center = vector(0, -seen->origin.raw[1], 0);
  tracer pen = {&self->lines[HIDDEN_GONE], to_rgba(GROUND_COLOR)};
  pen.color.alpha = 0x28;
  for (int line = -GROUND_LINES; line <= GROUND_LINES; line++) {
    float offset = (float)line * spacing;
    trace(pen, glms_vec3_add(center, vector(offset, 0, -reach)),
          glms_vec3_add(center, vector(offset, 0, reach)));
    trace(pen, glms_vec3_add(center, vector(-reach, 0, offset)),
          glms_vec3_add(center, vector(reach, 0, offset)));
  }
}
