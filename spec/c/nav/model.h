// A grid or voxel space beside a plain copy of its cells, which answers by brute force.
#ifndef SPEC_NAV_MODEL_H
#define SPEC_NAV_MODEL_H

#include <stdlib.h>

#include "base/random.h"
#include "kipup/nav/grid.h"
#include "kipup/nav/voxels.h"
#include "nav/heap.h"
#include "nav/lattice/cell_math.h"
#include "support/test.h"

enum { MOST_CELLS = 8000 };

// A space, and a plain copy of it with cells of 1 m.
typedef struct model {
  kp_space *space;
  kp_cell size;
  bool flat;
  bool solid[MOST_CELLS];
  int weights[MOST_CELLS];
  kp_random random;

  kp_profile profile;
  kp_vec3 offset; // Of the profile's nodes.
  bool fits[MOST_CELLS];
  double costs[MOST_CELLS];
} model;

static inline int index_of(const model *map, kp_cell at) {
  return (at.z * map->size.y + at.y) * map->size.x + at.x;
}

static inline kp_cell cell_of(const model *map, int index) {
  return (kp_cell){index % map->size.x, index / map->size.x % map->size.y,
                   index / map->size.x / map->size.y};
}

static inline bool is_inside(const model *map, kp_cell at) {
  return !kp_cell_box_is_empty(kp_cell_box_grown((kp_cell_box){at, at}, 0, map->size));
}

static inline kp_vec3 position_of(const model *map, kp_cell node) {
  return kp_add((kp_vec3){(float)node.x, (float)node.y, (float)node.z}, map->offset);
}

static inline kp_cell random_cell(model *map) {
  return cell_of(map, (int)kp_random_below(&map->random, kp_cell_count(map->size)));
}

static inline double reach_of(const model *map) {
  return map->profile.radius + map->profile.margin / 2;
}

static inline double half_segment_of(const model *map) {
  return map->flat ? 0 : fmax(map->profile.height / 2 - map->profile.radius, 0);
}

static inline double gap(double at, double lower, double upper) {
  return at < lower ? lower - at : at > upper ? at - upper : 0;
}

// How far the body's surface is from the nearest blocked cell, or from the outside.
static inline double clearance_at(const model *map, kp_vec3 point) {
  double half = half_segment_of(map);
  int wide = (int)reach_of(map) + 1;
  int tall = map->flat ? 0 : (int)(reach_of(map) + half) + 1;
  kp_cell middle = {(int)floorf(point.x), (int)floorf(point.y), (int)floorf(point.z)};
  kp_cell_box near = {kp_cell_subtract(middle, (kp_cell){wide, tall, wide}),
                      kp_cell_add(middle, (kp_cell){wide, tall, wide})};
  double least = INFINITY;
  KP_FOR_CELLS(at, near) {
    if (is_inside(map, at) && !map->solid[index_of(map, at)]) continue;
    double x = gap(point.x, at.x, at.x + 1);
    double y = gap(point.y, at.y - half, at.y + 1 + half);
    double z = gap(point.z, at.z, at.z + 1);
    least = fmin(least, x * x + y * y + z * z);
  }
  return sqrt(least) - reach_of(map);
}

// Too high by at most half of `spacing`.
static inline double clearance_along(const model *map, kp_vec3 from, kp_vec3 to, float spacing) {
  int samples = (int)(kp_distance(from, to) / spacing) + 1;
  double least = INFINITY;
  for (int i = 0; i <= samples; i++) {
    least = fmin(least, clearance_at(map, kp_lerp(from, to, (float)i / (float)samples)));
  }
  return least;
}

static inline void use_profile(model *map, float radius, float height) {
  map->profile = (kp_profile){radius, height, .margin = radius > 0 ? 0.01F : 0};
  float across = (int)(2 * reach_of(map)) % 2 ? 0 : 0.5F;
  float up = map->flat || (int)(2 * (reach_of(map) + half_segment_of(map))) % 2 ? 0 : 0.5F;
  map->offset = (kp_vec3){across, up, across};
  KP_FOR_CELLS(at, kp_all_cells(map->size)) {
    map->fits[index_of(map, at)] = clearance_at(map, position_of(map, at)) > 0;
  }
}

static inline bool can_move(const model *map, kp_cell from, kp_cell to) {
  kp_cell_box box = {{kp_least(from.x, to.x), kp_least(from.y, to.y), kp_least(from.z, to.z)},
                     {kp_most(from.x, to.x), kp_most(from.y, to.y), kp_most(from.z, to.z)}};
  KP_FOR_CELLS(at, box) {
    if (!map->fits[index_of(map, at)]) return false;
  }
  return true;
}

// Dijkstra's algorithm.
static inline void flood(model *map, kp_cell source) {
  for (int i = 0; i < MOST_CELLS; i++) map->costs[i] = INFINITY;
  kp_heap_entry *heap = NULL;
  map->costs[index_of(map, source)] = 0;
  kp_heap_add(&heap, (kp_heap_entry){0, 0, index_of(map, source)});
  while (arrlen(heap) > 0) {
    kp_heap_entry next = kp_heap_take(heap);
    if (next.key > map->costs[next.value]) continue;
    kp_cell from = cell_of(map, (int)next.value);
    KP_FOR_CELLS(to, kp_cell_box_grown((kp_cell_box){from, from}, 1, map->size)) {
      int index = index_of(map, to);
      double length = sqrt(abs(to.x - from.x) + abs(to.y - from.y) + abs(to.z - from.z));
      double cost = next.key + length * (map->weights[next.value] + map->weights[index]) / 2;
      if (cost >= map->costs[index] - 1e-9 || !can_move(map, from, to)) continue;
      map->costs[index] = cost;
      kp_heap_add(&heap, (kp_heap_entry){cost, 0, index});
    }
  }
  arrfree(heap);
}

static inline void fill(model *map, kp_cell_box box, bool solid, int weight) {
  KP_FOR_CELLS(at, box) {
    map->solid[index_of(map, at)] = solid;
    map->weights[index_of(map, at)] = weight;
  }
  kp_grid_cell cell = {solid ? KP_TERRAIN_WALL : KP_TERRAIN_FLOOR, .weight = weight};
  assert_ok(map->flat
                ? kp_grid_fill(map->space, box, &cell, KP_GRID_TERRAIN | KP_GRID_WEIGHT, NULL)
                : kp_voxels_fill(map->space, box, solid ? KP_VOXEL_SOLID : KP_VOXEL_FREE, NULL));
}

// Long, thin boxes cut regions apart and join them again.
static inline void edit(model *map, int count, int most_weight) {
  for (int i = 0; i < count; i++) {
    kp_cell lower = random_cell(map);
    int sides[3];
    for (int axis = 0; axis < 3; axis++) {
      sides[axis] = (int)kp_random_below(&map->random, kp_random_below(&map->random, 3) ? 2 : 24);
    }
    kp_cell_box box = {lower, kp_cell_add(lower, (kp_cell){sides[0], sides[1], sides[2]})};
    fill(map, kp_cell_box_grown(box, 0, map->size), kp_random_below(&map->random, 2),
         1 + (int)kp_random_below(&map->random, most_weight));
  }
}

static inline model *make_model(kp_cell size, uint64_t seed) {
  model *map = calloc(1, sizeof *map);
  map->size = size;
  map->flat = size.y == 1;
  map->random.state = seed;
  kp_cell_layout layout = {size, .cell = 1};
  assert_ok(map->flat ? kp_grid_create(&layout, &map->space, NULL)
                      : kp_voxels_create(&layout, KP_MEDIUM_AIR, &map->space, NULL));
  fill(map, kp_all_cells(size), false, 1);
  return map;
}

static inline void free_model(model *map) {
  kp_space_release(map->space);
  free(map);
}

static inline bool pick_node(model *map, kp_cell *node) {
  for (int tries = 0; tries < 200; tries++) {
    *node = random_cell(map);
    if (map->fits[index_of(map, *node)]) return true;
  }
  return false;
}

#endif
