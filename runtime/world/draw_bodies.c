#include "base/vector.h"
#include "collision/bodies.h"
#include "world/draw.h"

#define GROUND_COLOR 0xDDDFE3FFU
#define WALL_COLOR 0x9FABC0FFU
#define KINEMATIC_COLOR 0x58B8A8FFU
#define AWAKE_COLOR 0xEBAA4BFFU
#define TRIGGER_COLOR 0x22B35EFFU
#define TRIGGER_VEIL 0x22B35E30U

// A finer height field is drawn from every second sample, or every third, and so on.
#define MAX_DRAWN_CELLS 512

typedef struct triangle_soup {
  kp_vec3 *vertices;
  uint32_t *indices;
  int count; // Of vertices. They are only counted until there are arrays.
} triangle_soup;

static void add_to_soup(void *context, const kp_vec3 corners[3]) {
  triangle_soup *soup = context;
  for (int i = 0; soup->indices && i < 3; i++) {
    soup->vertices[soup->count + i] = corners[i];
    soup->indices[soup->count + i] = (uint32_t)(soup->count + i);
  }
  soup->count += 3;
}

static bool reserve_soup(const kp_world *world, triangle_soup *soup, int vertices, int indices) {
  soup->vertices = kp_draw_frame_memory(world->draw, vertices * sizeof(kp_vec3));
  soup->indices = kp_draw_frame_memory(world->draw, indices * sizeof(uint32_t));
  soup->count = 0;
  return soup->vertices && soup->indices;
}

static void draw_hull(const kp_world *world, kp_pen pen, const kp_shape *shape,
                      kp_transform frame) {
  const kp_transform unmoved = {.rotation = KP_IDENTITY};
  triangle_soup soup = {0};
  kp_shape_triangles(shape, unmoved, add_to_soup, &soup);
  if (!reserve_soup(world, &soup, soup.count, soup.count)) return;
  kp_shape_triangles(shape, unmoved, add_to_soup, &soup);
  kp_draw_mesh(world, pen,
               &(kp_drawn_mesh){frame, soup.count, soup.count / 3, soup.vertices, soup.indices});
}

typedef struct sampling {
  const kp_height_field_definition *field;
  int stride;
  int columns, rows; // Of the samples that are drawn.
} sampling;

static int least(int a, int b) { return a < b ? a : b; }

static kp_vec3 sample_at(sampling drawn, int place) {
  const kp_height_field_definition *field = drawn.field;
  int column = least(place % drawn.columns * drawn.stride, field->columns - 1);
  int row = least(place / drawn.columns * drawn.stride, field->rows - 1);
  return (kp_vec3){(float)column * field->cell, field->heights[row * field->columns + column],
                   (float)row * field->cell};
}

static void add_cell(triangle_soup *soup, sampling drawn, int column, int row) {
  const kp_height_field_definition *field = drawn.field;
  if (field->holes && field->holes[(row * (field->columns - 1) + column) * drawn.stride]) return;
  int near = row * drawn.columns + column;
  int far = near + drawn.columns;
  const int corners[] = {near, far, near + 1, far + 1, near + 1, far};
  for (int i = 0; i < 6; i++) soup->indices[soup->count++] = (uint32_t)corners[i];
}

static void draw_height_field(const kp_world *world, kp_pen pen,
                              const kp_height_field_definition *field, kp_transform frame) {
  int longer = field->columns > field->rows ? field->columns : field->rows;
  int stride = (longer - 2) / MAX_DRAWN_CELLS + 1;
  sampling drawn = {field, stride, (field->columns - 2) / stride + 2,
                    (field->rows - 2) / stride + 2};
  int samples = drawn.columns * drawn.rows;
  triangle_soup soup;
  if (!reserve_soup(world, &soup, samples, 6 * samples)) return;
  for (int place = 0; place < samples; place++) soup.vertices[place] = sample_at(drawn, place);
  for (int row = 0; row + 1 < drawn.rows; row++) {
    for (int column = 0; column + 1 < drawn.columns; column++) add_cell(&soup, drawn, column, row);
  }
  kp_draw_mesh(world, pen,
               &(kp_drawn_mesh){frame, samples, soup.count / 3, soup.vertices, soup.indices});
}

static void draw_children(const kp_world *world, kp_pen pen, const kp_shape_description *compound,
                          kp_transform frame) {
  uint64_t whole = pen.id;
  for (int i = 0; i < compound->child_count; i++) {
    const kp_child *child = &compound->children[i];
    pen.id = kp_draw_part_id(whole, i);
    kp_draw_collider(world, pen, child->shape, kp_transform_compose(frame, child->transform));
  }
}

static void draw_described(const kp_world *world, kp_pen pen, const kp_shape *shape,
                           kp_transform frame) {
  kp_shape_description parts = kp_shape_describe(shape);
  const kp_mesh_definition *mesh = &parts.mesh;
  if (shape->kind == KP_COMPOUND) {
    draw_children(world, pen, &parts, frame);
  } else if (shape->kind == KP_HEIGHT_FIELD) {
    draw_height_field(world, pen, &parts.height_field, frame);
  } else {
    kp_draw_mesh(world, pen,
                 &(kp_drawn_mesh){frame, mesh->vertex_count, mesh->triangle_count, mesh->vertices,
                                  mesh->indices});
  }
}

void kp_draw_collider(const kp_world *world, kp_pen pen, const kp_shape *shape,
                      kp_transform frame) {
  switch (shape->kind) {
  case KP_SPHERE:
  case KP_CAPSULE:
    kp_draw_capsule(world, pen, kp_to_world(frame, kp_negate(shape->half_size)),
                    kp_to_world(frame, shape->half_size), shape->radius);
    break;
  case KP_BOX: kp_draw_box(world, pen, frame, kp_scale(shape->half_size, 2)); break;
  case KP_HULL: draw_hull(world, pen, shape, frame); break;
  default: draw_described(world, pen, shape, frame); break;
  }
}

// Walls are darker than the ground, or from above their tops would vanish into it.
static uint32_t static_color(const kp_body_record *body) {
  bool is_surface = body->shape->kind == KP_MESH || body->shape->kind == KP_HEIGHT_FIELD;
  return is_surface || kp_body_bounds(body).upper.y < 0.01F ? GROUND_COLOR : WALL_COLOR;
}

static uint32_t color_of(const kp_body_record *body) {
  if (body->trigger) return TRIGGER_VEIL;
  if (body->motion == KP_STATIC) return static_color(body);
  if (body->motion == KP_KINEMATIC) return KINEMATIC_COLOR;
  return body->asleep ? KP_COLOR_ASLEEP : AWAKE_COLOR;
}

void kp_draw_bodies(const kp_world *world) {
  const kp_slots *slots = &world->collision->slots;
  for (int slot = 0; slot < kp_slots_span(slots); slot++) {
    const kp_body_record *body = kp_body_at(world, slot);
    if (!body->shape || !body->enabled || body->character >= 0) continue;
    kp_pen pen = {.layer = KP_DRAW_COLLIDERS, .color = color_of(body), .filled = true};
    if (body->motion != KP_STATIC) pen.id = kp_slots_id(slots, slot);
    kp_draw_collider(world, pen, body->shape, body->transform);
    if (!body->trigger) continue;
    pen = (kp_pen){.layer = KP_DRAW_COLLIDERS, .color = TRIGGER_COLOR, .id = pen.id};
    kp_draw_collider(world, pen, body->shape, body->transform);
  }
}
