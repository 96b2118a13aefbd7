// The parts of a frame that show the world as it stands.
#ifndef KP_WORLD_DRAW_H
#define KP_WORLD_DRAW_H

#include "base/draw.h"
#include "kipup/geometry/shape.h"

#define KP_COLOR_ASLEEP 0x9C8FC4FFU

void kp_draw_bodies(const kp_world *world);
void kp_draw_characters(const kp_world *world);
void kp_draw_joints(const kp_world *world);
void kp_draw_contacts(const kp_world *world);

// Any shape, in its true form. Those made of triangles draw only while a frame is open.
void kp_draw_collider(const kp_world *world, kp_pen pen, const kp_shape *shape, kp_transform frame);

// An id for one part of something that has an id, or else 0.
static inline uint64_t kp_draw_part_id(uint64_t whole, int part) {
  return whole ? whole ^ (uint64_t)(part + 1) * 0x9E3779B97F4A7C15U : 0;
}

#endif
