// The whole figure shifts along the ground, and it and its limbs swerve about the ground's normal,
// so nothing is lifted or sunk and no hinge bends sideways. Each tick lets these fade a little, and
// then finds the least change that clears the walls, by projected Gauss-Seidel.
#include "ragdoll/get_up/walls.h"

#include "base/elementary.h"
#include "collision/search.h"
#include "dynamics/dynamics.h"
#include "ragdoll/get_up/rise.h"
#include "ragdoll/posing.h"

enum { LOOKS = 8, MOMENTS = 3, MOST_BRUSHES = 128, ROUNDS = 12 };

#define FADING 1.5F // Per second.

// It also clears the poses to come, this many seconds apart, so that a fast limb turns in time.
#define FORESIGHT 0.1F

// In body heights.
#define REACH 0.9F   // Of a look for walls.
#define NEARLY 0.05F // A part this near a wall may be pushed into it by the cure for another.
#define DEEPEST 0.2F // One that is farther behind it has come another way.
#define FARTHEST_SHIFT 0.5F
#define FASTEST_SHIFT 1.0F // In a second.

// In radians.
#define WIDEST_SWERVE 0.9F
#define FASTEST_SWERVE 4.0F // Of a limb, in a second.

// How readily each turns, beside the shift in body heights.
#define TRUNK_GIVE 2.0F
#define LIMB_GIVE 15.0F

// An end of a part at a wall. Points are measured from the character's position.
typedef struct brush {
  const kp_figure *figure;
  int part;
  kp_vec3 point, normal;
  float depth;
  float push; // So far.
} brush;

typedef struct dodging {
  kp_world *world;
  const kp_ragdoll_record *ragdoll;
  const kp_character_record *character;
  kp_vec3 up;
  kp_figure figures[MOMENTS]; // The present one first.
  int brush_count;
  brush brushes[MOST_BRUSHES];
  kp_vec3 shift; // These are changes.
  float swerves[KP_MAX_PARTS], least[KP_MAX_PARTS], most[KP_MAX_PARTS];
} dodging;

// This goes round the public query, whose rays would fill the debug view.
kp_hit kp_find_wall(kp_world *world, kp_vec3 from, kp_vec3 way) {
  kp_filter filter = {.layers = kp_world_colliding_layers(world, KP_LAYER_RAGDOLL),
                      .kinds = KP_STATIC_BODIES | KP_KINEMATIC_BODIES,
                      .triggers = KP_TRIGGERS_IGNORE};
  kp_probe ray = {.kind = KP_PROBE_RAY, .path = {kp_unit_or(way, KP_UP), kp_length(way)}};
  kp_hit hit = {0};
  kp_hits one = {.items = &hit, .capacity = 1};
  if (!filter.layers || !kp_is_in_range(from) || !kp_is_in_range(way)) return hit;
  kp_search_with_probe(&(kp_search){world, &filter, &one, from, true}, &ray);
  return fabsf(hit.normal.y) < 0.7F ? hit : (kp_hit){0};
}

// How far a point is in front of a wall's plane.
static float distance_from(const dodging *work, const kp_hit *wall, kp_vec3 point) {
  kp_vec3 on_wall = kp_subtract(wall->point, work->character->state.position);
  return kp_dot(kp_subtract(point, on_wall), wall->normal);
}

// Whether the wall is really there, where its plane is nearest to a point.
static bool extends_to(const dodging *work, const kp_hit *wall, kp_vec3 point) {
  float allowance = NEARLY * work->character->state.height;
  point = kp_add_scaled(point, wall->normal, allowance - distance_from(work, wall, point));
  kp_hit hit = kp_find_wall(work->world, kp_add(point, work->character->state.position),
                            kp_scale(wall->normal, -2 * allowance));
  return hit.body.id && !hit.started_inside;
}

// What ends within a step of where it was seen, such as a stair, is ground.
static bool is_tall(const dodging *work, const kp_hit *wall) {
  kp_vec3 point = kp_subtract(wall->point, work->character->state.position);
  return extends_to(work, wall, kp_add_scaled(point, KP_UP, work->character->profile.step));
}

static int look_round(const dodging *work, kp_hit walls[LOOKS]) {
  const kp_character_state *state = &work->character->state;
  kp_vec3 pelvis = work->figures[0].parts[0].position;
  int count = 0;
  for (int i = 0; i < LOOKS; i++) {
    float angle = 2 * KP_PI * (float)i / LOOKS;
    kp_vec3 way = kp_scale((kp_vec3){kp_cosf(angle), 0, kp_sinf(angle)}, REACH * state->height);
    kp_hit hit = kp_find_wall(work->world, kp_add(state->position, pelvis), way);
    bool is_new = hit.body.id && !hit.started_inside;
    for (int j = 0; is_new && j < count; j++) {
      is_new = kp_dot(hit.normal, walls[j].normal) < 0.99F ||
               fabsf(kp_dot(kp_subtract(hit.point, walls[j].point), hit.normal)) > 0.01F;
    }
    if (is_new && is_tall(work, &hit)) walls[count++] = hit;
  }
  return count;
}

static void find_brushes(dodging *work, const kp_figure *figure, const kp_hit *wall) {
  const kp_rig *rig = work->ragdoll->rig;
  float height = work->character->state.height;
  for (int i = 0; i < work->ragdoll->part_count && work->brush_count < MOST_BRUSHES; i++) {
    kp_transform placed = figure->parts[i];
    kp_vec3 half = kp_scale(kp_rotate(placed.rotation, KP_UP),
                            rig->links[i].half_length * work->ragdoll->scale);
    kp_vec3 end = kp_add_scaled(placed.position, half, kp_dot(half, wall->normal) > 0 ? -1 : 1);
    float depth = rig->parts[i].radius * work->ragdoll->scale - distance_from(work, wall, end);
    if (depth < -NEARLY * height || depth > DEEPEST * height) continue;
    // A part that lies on the ground may be a little below the wall's foot.
    if (!extends_to(work, wall, kp_add_scaled(end, KP_UP, NEARLY * height))) continue;
    work->brushes[work->brush_count++] = (brush){figure, i, end, wall->normal, depth, 0};
  }
}

// Hands, feet and heads are too short to be worth turning.
static float give_of(const kp_rig *rig, int part) {
  kp_part_set branch = rig->links[part].branch;
  if (part == 0) return TRUNK_GIVE;
  if (rig->parts[part].joint != KP_JOINT_BALL || branch == (kp_part_set)1 << part) return 0;
  return kp_set_has(branch, rig->trunk) ? TRUNK_GIVE : LIMB_GIVE;
}

// How far a point comes out of its wall for each radian that a joint above it swerves.
static float leverage(const dodging *work, const brush *at, int joint) {
  kp_vec3 pivot = at->figure->bones[work->ragdoll->rig->links[joint].bone].position;
  return kp_dot(kp_cross(work->up, kp_subtract(at->point, pivot)), at->normal);
}

static void push_out(dodging *work, brush *at) {
  const kp_rig *rig = work->ragdoll->rig;
  kp_vec3 along = kp_add_scaled(at->normal, work->up, -kp_dot(at->normal, work->up));
  float shift_give = work->character->state.height * work->character->state.height;
  float depth = at->depth - kp_dot(work->shift, along);
  float give = shift_give;
  for (int joint = at->part; joint >= 0; joint = rig->links[joint].parent) {
    float lever = leverage(work, at, joint);
    float swerve = work->swerves[joint];
    float room = lever > 0 ? work->most[joint] - swerve : swerve - work->least[joint];
    depth -= lever * swerve;
    if (room > 0 || at->push > 0) give += give_of(rig, joint) * lever * lever;
  }
  float push = kp_max(depth / give, -at->push);
  at->push += push;
  work->shift = kp_add_scaled(work->shift, along, shift_give * push);
  for (int joint = at->part; joint >= 0; joint = rig->links[joint].parent) {
    float swerve = work->swerves[joint] + give_of(rig, joint) * leverage(work, at, joint) * push;
    work->swerves[joint] = kp_clamp(swerve, work->least[joint], work->most[joint]);
  }
}

static void give_way(dodging *work, kp_rise *rise) {
  const kp_rig *rig = work->ragdoll->rig;
  const kp_character_state *state = &work->character->state;
  float seconds = work->world->tick_seconds;
  for (int i = 0; i < work->ragdoll->part_count; i++) {
    float widest = i > 0 ? kp_min(rig->parts[i].cone, WIDEST_SWERVE) : WIDEST_SWERVE;
    float step = FASTEST_SWERVE * seconds * (give_of(rig, i) == LIMB_GIVE ? 1 : 0.25F);
    work->least[i] = kp_clamp(-widest - rise->swerves[i], -step, 0);
    work->most[i] = kp_clamp(widest - rise->swerves[i], 0, step);
  }
  for (int round = 0; round < ROUNDS; round++) {
    // Where the cures disagree, the present has the last word.
    for (int i = work->brush_count - 1; i >= 0; i--) push_out(work, &work->brushes[i]);
  }
  kp_vec3 shift = kp_within_length(work->shift, FASTEST_SHIFT * state->height * seconds);
  shift = kp_add(rise->shift, kp_unrotate(kp_heading(state->forward), shift));
  rise->shift = kp_within_length(shift, FARTHEST_SHIFT * state->height);
  for (int i = 0; i < work->ragdoll->part_count; i++) rise->swerves[i] += work->swerves[i];
  rise->dodges = true;
}

bool kp_is_near_wall(kp_world *world, const kp_ragdoll_record *ragdoll) {
  dodging work = {world, ragdoll, .character = kp_character_of(world, ragdoll)};
  kp_hit walls[LOOKS];
  kp_ragdoll_figure(world, ragdoll, 0, work.figures);
  return look_round(&work, walls) > 0;
}

void kp_dodge_walls(kp_world *world, kp_ragdoll_record *ragdoll) {
  kp_rise *rise = &ragdoll->rise;
  float kept = 1 / (1 + FADING * world->tick_seconds);
  rise->shift = kp_scale(rise->shift, kept);
  for (int i = 0; i < ragdoll->part_count; i++) rise->swerves[i] *= kept;

  dodging work = {world, ragdoll, .character = kp_character_of(world, ragdoll)};
  kp_quat tilt = kp_rise_frame(rise, kp_rise_time(world, rise)).rotation;
  work.up = kp_rotate(kp_heading(work.character->state.forward), kp_rotate(tilt, KP_UP));
  kp_ragdoll_figure(world, ragdoll, 0, work.figures);
  kp_hit walls[LOOKS];
  int count = look_round(&work, walls);
  for (int moment = 0; count > 0 && moment < MOMENTS; moment++) {
    kp_figure *figure = &work.figures[moment];
    if (moment > 0) kp_ragdoll_figure(world, ragdoll, FORESIGHT * (float)moment, figure);
    for (int i = 0; i < count; i++) find_brushes(&work, figure, &walls[i]);
  }
  if (work.brush_count > 0) give_way(&work, rise);
}
