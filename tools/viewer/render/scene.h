// A copy of one frame of the draw list, which outlives the world that it came from.
#ifndef VIEWER_SCENE_H
#define VIEWER_SCENE_H

#include "render/common.h"

// All zeros is an empty scene. The items' strings and meshes point into its own arrays.
typedef struct scene {
  kp_draw_item *items;
  kp_draw_item *earlier; // The items with an id from the capture before, sorted.
  char *strings;
  kp_vec3 *vertices;
  uint32_t *indices;
} scene;

// Keeps the items of the layers in a mask.
void scene_capture(scene *self, const kp_draw_item *items, int count, uint32_t layers);
void scene_free(scene *self);

// An item, `fraction` of the way from where the capture before had it.
kp_draw_item scene_item(const scene *self, int index, float fraction);

// The box round the subjects (what moves, and what was drawn about it) or round everything.
// False if there is nothing of the kind.
bool scene_bounds(const scene *self, bool subjects_only, vec3s bounds[2]);

#endif
