// Skeletons, clips and rigs: unchanging things that belong to no world. Each has one userdata,
// which holds one reference.
#ifndef KP_BINDINGS_ASSETS_H
#define KP_BINDINGS_ASSETS_H

#include "binding.h"
#include "kipup/anim/clip.h"

typedef struct kp_lua_asset_type {
  kp_lua_type base;
  void (*release)(const void *asset);
} kp_lua_asset_type;

extern const kp_lua_asset_type kp_lua_skeleton_type;
extern const kp_lua_asset_type kp_lua_clip_type;

void kp_lua_define_asset(lua_State *L, const kp_lua_asset_type *type);

// Pushes an asset's userdata, and takes over one reference to it. Returns 1.
int kp_lua_adopt_asset(lua_State *L, const kp_lua_asset_type *type, const void *asset);

// Valid for as long as Lua holds the userdata.
const void *kp_lua_check_asset(lua_State *L, int index, const kp_lua_asset_type *type,
                               const char *name);

// Pushes nil for NULL.
static inline int kp_lua_push_clip(lua_State *L, const kp_clip *clip) {
  return kp_lua_adopt_asset(L, &kp_lua_clip_type, clip ? kp_clip_retain(clip) : NULL);
}

static inline int kp_lua_push_skeleton(lua_State *L, const kp_skeleton *skeleton) {
  return kp_lua_adopt_asset(L, &kp_lua_skeleton_type, kp_skeleton_retain(skeleton));
}

kp_lua_reader kp_lua_read_skeleton, kp_lua_read_clip;

// Raises `there is no <noun> "<name>"`, with the nearest key of the table on top of the stack.
_Noreturn void kp_lua_raise_unknown(lua_State *L, const char *noun, int name);

// Pushes a table with the skeleton's bone names as its keys.
void kp_lua_push_bone_names(lua_State *L, const kp_skeleton *skeleton);

void kp_lua_open_skeleton(lua_State *L);
void kp_lua_open_clip(lua_State *L);

#endif
