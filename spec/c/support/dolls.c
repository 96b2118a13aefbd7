#include "support/dolls.h"

#include <stdio.h>

#include "base/elementary.h"
#include "base/random.h"
#include "base/slots.h"
#include "base/vector.h"
#include "dynamics/dynamics.h"

#define TERRAIN_CELL (200.0F / (TERRAIN_SIDE - 1))

typedef struct row {
  int parent;
  kp_vec3 point0, point1;
  float radius, mass;
  kp_vec3 anchor, axis;
  float cone, twist; // In degrees. With no cone it is a hinge, from 0 to `twist`.
} row;

// The trunk, then the right arm and the right leg, facing -Z.
static const row ROWS[] = {
    {-1, {-.06F, 1, 0}, {.06F, 1, 0}, .11F, 12, {0, 1, 0}, {0, 1, 0}, 30, 30},
    {0, {0, 1.24F, 0}, {0, 1.38F, 0}, .14F, 22, {0, 1.11F, 0}, {0, 1, 0}, 30, 30},
    {1, {0, 1.64F, 0}, {0, 1.68F, 0}, .10F, 5, {0, 1.53F, 0}, {0, 1, 0}, 40, 45},
    {1, {.22F, 1.44F, 0}, {.43F, 1.44F, 0}, .05F, 2, {.18F, 1.44F, 0}, {1, 0, 0}, 85, 45},
    {3, {.51F, 1.44F, 0}, {.70F, 1.44F, 0}, .04F, 1.3F, {.47F, 1.44F, 0}, {0, 1, 0}, 0, 140},
    {4, {.78F, 1.44F, 0}, {.86F, 1.44F, 0}, .035F, .5F, {.74F, 1.44F, 0}, {1, 0, 0}, 45, 30},
    {0, {.1F, .86F, 0}, {.1F, .57F, 0}, .075F, 7.3F, {.1F, .93F, 0}, {0, -1, 0}, 60, 30},
    {6, {.1F, .45F, 0}, {.1F, .14F, 0}, .055F, 3.4F, {.1F, .51F, 0}, {-1, 0, 0}, 0, 140},
    {7, {.1F, .045F, .03F}, {.1F, .045F, -.14F}, .045F, 1, {.1F, .08F, 0}, {0, -1, 0}, 30, 15},
};

static const char *const NAMES[DOLL_PARTS] = {
    "pelvis",       "chest",       "head",       "right_upper_arm", "right_forearm",
    "right_hand",   "right_thigh", "right_shin", "right_foot",      "left_upper_arm",
    "left_forearm", "left_hand",   "left_thigh", "left_shin",       "left_foot"};

static kp_vec3 mirrored(kp_vec3 v) { return (kp_vec3){-v.x, v.y, v.z}; }

static row row_of(int part) {
  if (part < KP_COUNT_OF(ROWS)) return ROWS[part];
  row left = ROWS[part - 6];
  left.parent += left.parent > 2 ? 6 : 0;
  left.point0 = mirrored(left.point0);
  left.point1 = mirrored(left.point1);
  left.anchor = mirrored(left.anchor);
  left.axis = left.cone > 0 ? mirrored(left.axis) : kp_negate(mirrored(left.axis));
  return left;
}

doll_table doll_table_make(float joint_friction) {
  doll_table table = {0};
  for (int i = 0; i < DOLL_PARTS; i++) {
    row next = row_of(i);
    table.parents[i] = next.parent;
    table.parts[i] = (kp_part){.name = NAMES[i],
                               .parent = i ? NAMES[next.parent] : NULL,
                               .point0 = next.point0,
                               .point1 = next.point1,
                               .radius = next.radius,
                               .mass = next.mass,
                               .joint = next.cone > 0 ? KP_JOINT_BALL : KP_JOINT_HINGE,
                               .anchor = next.anchor,
                               .axis = next.axis,
                               .cone = kp_radians(next.cone),
                               .lower = next.cone > 0 ? -kp_radians(next.twist) : 0,
                               .upper = kp_radians(next.twist),
                               .friction = joint_friction};
    table.rest[i] = (kp_transform){kp_lerp(next.point0, next.point1, 0.5F),
                                   kp_quat_between(KP_UP, kp_subtract(next.point1, next.point0))};
    kp_transform frame = {next.anchor, kp_quat_between(KP_RIGHT, next.axis)};
    table.frames[i][0] = kp_transform_relative(table.rest[i ? next.parent : 0], frame);
    table.frames[i][1] = kp_transform_relative(table.rest[i], frame);
  }
  return table;
}

kp_part_state doll_part_at_start(const doll_table *table, int part, doll_start start) {
  kp_vec3 arm = kp_rotate(start.feet.rotation, table->rest[part].position);
  return (kp_part_state){kp_transform_compose(start.feet, table->rest[part]),
                         kp_add(start.velocity, kp_cross(start.spin, arm)), start.spin};
}

void require(kp_status status) {
  if (status == KP_OK) return;
  fputs("a scene could not be built\n", stderr);
  abort();
}

static kp_body add_part(kp_world *world, const kp_part *part, kp_part_state state) {
  kp_shape *shape = NULL;
  float height = kp_distance(part->point0, part->point1) + 2 * part->radius;
  require(kp_shape_create_capsule(part->radius, height, &shape, NULL));
  kp_body_definition definition = kp_body_defaults();
  definition.shape = shape;
  definition.motion = KP_DYNAMIC;
  definition.mass = part->mass;
  definition.transform = state.transform;
  definition.velocity = state.velocity;
  definition.angular_velocity = state.angular_velocity;
  kp_body body;
  require(kp_world_add_body(world, &definition, &body, NULL));
  kp_shape_release(shape);
  return body;
}

doll doll_add(kp_world *world, const doll_table *table, doll_start start) {
  doll made = {0};
  int slots[DOLL_PARTS];
  for (int i = 0; i < DOLL_PARTS; i++) {
    made.bodies[i] = add_part(world, &table->parts[i], doll_part_at_start(table, i, start));
    slots[i] = kp_id_index(made.bodies[i].id);
  }
  int cluster = 0;
  require(kp_cluster_create(world, slots, DOLL_PARTS, &cluster, NULL));
  for (int i = 1; i < DOLL_PARTS; i++) {
    const kp_part *part = &table->parts[i];
    kp_joint_definition joint = kp_joint_defaults(part->joint);
    joint.bodies[0] = made.bodies[table->parents[i]];
    joint.bodies[1] = made.bodies[i];
    joint.frames[0] = table->frames[i][0];
    joint.frames[1] = table->frames[i][1];
    joint.cone = part->cone;
    joint.lower = part->lower;
    joint.upper = part->upper;
    joint.friction = part->friction;
    require(kp_world_add_joint(world, &joint, &made.joints[i], NULL));
  }
  return made;
}

void doll_read(const kp_world *world, const kp_body *bodies, kp_transform parts[DOLL_PARTS]) {
  for (int i = 0; i < DOLL_PARTS; i++) {
    kp_body_state state;
    require(kp_body_get_state(world, bodies[i], &state, NULL));
    parts[i] = state.definition.transform;
  }
}

// A hinge counts as a cone of no width.
static float overshoot_of(const kp_part *part, kp_quat first, kp_quat second) {
  float middle = (part->lower + part->upper) / 2;
  first = kp_quat_multiply(first, kp_quat_axis_angle(KP_RIGHT, middle));
  kp_quat turn = kp_quat_multiply(kp_quat_inverse(first), second);
  float swing = kp_vec3_angle(KP_RIGHT, kp_rotate(turn, KP_RIGHT));
  float twist = 2 * kp_atan2f(fabsf(turn.x), fabsf(turn.w));
  return kp_max(swing - part->cone, twist - (part->upper - middle));
}

static float depth_of(const kp_part *part, kp_transform transform, ground_height *ground) {
  float half = kp_distance(part->point0, part->point1) / 2;
  float deepest = 0;
  for (int side = -1; side <= 1; side += 2) {
    kp_vec3 end = kp_to_world(transform, (kp_vec3){0, half * (float)side, 0});
    float level = 1;
    float height = end.y - ground(end.x, end.z, &level);
    deepest = kp_max(deepest, part->radius - height * level);
  }
  return deepest;
}

void doll_find_faults(const doll_table *table, const kp_transform parts[DOLL_PARTS],
                      ground_height *ground, doll_faults *worst) {
  for (int i = 0; i < DOLL_PARTS; i++) {
    worst->depth = kp_max(worst->depth, depth_of(&table->parts[i], parts[i], ground));
    if (i == 0) continue;
    kp_transform first = kp_transform_compose(parts[table->parents[i]], table->frames[i][0]);
    kp_transform second = kp_transform_compose(parts[i], table->frames[i][1]);
    worst->gap = kp_max(worst->gap, kp_distance(first.position, second.position));
    worst->overshoot =
        kp_max(worst->overshoot, overshoot_of(&table->parts[i], first.rotation, second.rotation));
  }
}

static kp_quat random_yaw(kp_random *random) {
  return kp_quat_axis_angle(KP_UP, kp_random_between(random, -KP_PI, KP_PI));
}

doll_start doll_in_field(int index, int count, ground_height *ground, uint64_t seed) {
  kp_random random = {seed << 32 | (uint32_t)index};
  int side = (int)ceilf(sqrtf((float)count));
  int line = index / side;
  float x = 3 * (float)(index % side) - 1.5F * (float)(side - 1);
  float z = 3 * (float)line - 1.5F * (float)(side - 1);
  float level = 1;
  doll_start start = {.feet = {{x, ground(x, z, &level) + 0.05F, z}, random_yaw(&random)}};
  start.spin = kp_rotate(random_yaw(&random), (kp_vec3){1.5F, 0, 0});
  return start;
}

doll_start doll_in_pile(int index, uint64_t seed) {
  kp_random random = {seed << 32 | (uint32_t)index};
  int layer = index / 4;
  kp_vec3 pelvis = {index & 1 ? 1.1F : -1.1F, 0.5F + 0.4F * (float)layer, index & 2 ? 1.1F : -1.1F};
  kp_quat lying = kp_quat_multiply(random_yaw(&random), kp_quat_axis_angle(KP_RIGHT, KP_PI / 2));
  return (doll_start){.feet = {kp_subtract(pelvis, kp_rotate(lying, KP_UP)), lying}};
}

float flat_ground(float x, float z, float *level) {
  (void)x;
  (void)z;
  *level = 1;
  return 0;
}

static float smooth_hills(float x, float z, float *level) {
  *level = 1;
  return 4 * kp_sinf(.05F * x) * kp_cosf(.04F * z) + kp_sinf(.3F * x + 1) * kp_sinf(.27F * z);
}

static kp_vec3 terrain_vertex(int column, int line) {
  float x = (float)column * TERRAIN_CELL - 100;
  float z = (float)line * TERRAIN_CELL - 100;
  float level = 1;
  return (kp_vec3){x, smooth_hills(x, z, &level), z};
}

float hilly_ground(float x, float z, float *level) {
  float across = (x + 100) / TERRAIN_CELL;
  float along = (z + 100) / TERRAIN_CELL;
  int column = (int)across;
  int line = (int)along;
  int far = across - (float)column + along - (float)line > 1;
  kp_vec3 corner = terrain_vertex(column + far, line + far);
  kp_vec3 normal = kp_triangle_normal(corner, terrain_vertex(column, line + 1),
                                      terrain_vertex(column + 1, line));
  *level = fabsf(normal.y);
  return corner.y - (normal.x * (x - corner.x) + normal.z * (z - corner.z)) / normal.y;
}

kp_shape *make_ground(ground_height *ground, uint32_t side, float cell) {
  kp_vec3 *vertices = NULL;
  uint32_t *indices = NULL;
  for (uint32_t i = 0; i < side * side; i++) {
    uint32_t line = i / side;
    float x = ((float)(i % side) - (float)(side - 1) / 2) * cell;
    float z = ((float)line - (float)(side - 1) / 2) * cell;
    float level = 1;
    arrput(vertices, ((kp_vec3){x, ground(x, z, &level), z}));
    if (i % side == side - 1 || line == side - 1) continue;
    uint32_t next = i + side;
    const uint32_t corners[] = {i, next, i + 1, i + 1, next, next + 1};
    for (int j = 0; j < KP_COUNT_OF(corners); j++) arrput(indices, corners[j]);
  }
  kp_mesh_definition mesh = {.vertices = vertices,
                             .vertex_count = kp_array_count(vertices),
                             .indices = indices,
                             .triangle_count = kp_array_count(indices) / 3};
  kp_shape *shape = NULL;
  require(kp_shape_create_mesh(&mesh, &shape, NULL));
  arrfree(vertices);
  arrfree(indices);
  return shape;
}

kp_shape *make_terrain(void) { return make_ground(smooth_hills, TERRAIN_SIDE, TERRAIN_CELL); }

kp_body add_floor(kp_world *world) {
  kp_shape *shape = NULL;
  require(kp_shape_create_box((kp_vec3){120, 2, 120}, &shape, NULL));
  kp_body_definition definition = kp_body_defaults();
  definition.shape = shape;
  definition.transform.position.y = -1;
  kp_body body;
  require(kp_world_add_body(world, &definition, &body, NULL));
  kp_shape_release(shape);
  return body;
}
