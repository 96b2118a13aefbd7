// What the renderer's files share: cglm, stb_ds's arrays, and conversions from the public types.
#ifndef VIEWER_COMMON_H
#define VIEWER_COMMON_H

#define CGLM_ALL_UNALIGNED
#include <cglm/struct.h>
#include <stb_ds.h>

#include "kipup/base/draw.h"

#define count_of(array) ((int)arrlen(array))
#define bytes_of(array) (arrlenu(array) * sizeof *(array))
#define clear_array(array) ((array) ? (void)(stbds_header(array)->length = 0) : (void)0)

typedef struct rgba {
  uint8_t red, green, blue, alpha;
} rgba;

static inline rgba to_rgba(uint32_t color) {
  return (rgba){color >> 24, color >> 16 & 0xFF, color >> 8 & 0xFF, color & 0xFF};
}

static inline vec3s vector(float x, float y, float z) { return (vec3s){{x, y, z}}; }
static inline vec3s to_vector(kp_vec3 v) { return vector(v.x, v.y, v.z); }
static inline kp_vec3 from_vector(vec3s v) { return (kp_vec3){v.raw[0], v.raw[1], v.raw[2]}; }
static inline versors to_versor(kp_quat q) { return (versors){{q.x, q.y, q.z, q.w}}; }

static inline vec3s add_scaled(vec3s base, vec3s step, float factor) {
  return glms_vec3_add(base, glms_vec3_scale(step, factor));
}

static inline vec3s placed(kp_transform frame, vec3s local) {
  return glms_vec3_add(to_vector(frame.position),
                       glms_quat_rotatev(to_versor(frame.rotation), local));
}

// Bits 0, 1 and 2 of `corner` choose the side along x, y and z.
static inline vec3s box_corner(const kp_drawn_box *box, int corner) {
  vec3s side = {{corner & 1 ? 0.5F : -0.5F, corner & 2 ? 0.5F : -0.5F, corner & 4 ? 0.5F : -0.5F}};
  return placed(box->frame, glms_vec3_mul(to_vector(box->size), side));
}

#endif
