// read_rig(path) gives the file's nodes, parents first, and its clips:
//
//   nodes = { { name =, parent = number, position =, rotation =, scale =, skins = boolean } }
//   clips = { { name =, duration =, tracks = { { node = name, positions =, rotations = } } } }
//   lower =, upper = the corners of the box round the skin at rest, if there is any
//
// Keys are packed as kp_position_key and kp_rotation_key. Skin weights are never read.
#include <assimp/cimport.h>
#include <lauxlib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "kipup/anim/clip.h"
#include "module.h"
#include "scene.h"

enum { MAX_NODES = 20000, MAX_DEPTH = 1000 };

// The places of the reader's own tables on the stack.
typedef struct walk {
  lua_State *L;
  int nodes, skinning;
} walk;

static void set_numbers(lua_State *L, const char *field, const float *numbers, int count) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    if (!(fabsf(numbers[i]) <= KP_MAX_MAGNITUDE))
      luaL_error(L, "a %s is not a finite number within 1e6", field);
    lua_pushnumber(L, numbers[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, field);
}

static void set_number(lua_State *L, const char *field, double number) {
  lua_pushnumber(L, number);
  lua_setfield(L, -2, field);
}

static void set_text(lua_State *L, const char *field, const char *text) {
  lua_pushstring(L, text);
  lua_setfield(L, -2, field);
}

static void append(lua_State *L, int list) {
  lua_rawseti(L, list, (lua_Integer)lua_rawlen(L, list) + 1);
}

static kp_quat unit_rotation(struct aiQuaternion q) {
  float length = sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  if (!(length > 1e-6F)) return (kp_quat){0, 0, 0, 1};
  return (kp_quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

static void add_node(const walk *rig, const struct aiNode *node, lua_Integer parent, int depth) {
  lua_State *L = rig->L;
  lua_Integer number = (lua_Integer)lua_rawlen(L, rig->nodes) + 1;
  if (number > MAX_NODES || depth > MAX_DEPTH) {
    luaL_error(L, "it is over the limit of %d nodes, or %d deep", MAX_NODES, MAX_DEPTH);
  }
  struct aiVector3D scale;
  struct aiVector3D position;
  struct aiQuaternion turn;
  aiDecomposeMatrix(&node->mTransformation, &scale, &turn, &position);
  kp_quat rotation = unit_rotation(turn);
  lua_createtable(L, 0, 6);
  set_text(L, "name", node->mName.data);
  set_numbers(L, "position", (float[]){position.x, position.y, position.z}, 3);
  set_numbers(L, "rotation", (float[]){rotation.x, rotation.y, rotation.z, rotation.w}, 4);
  set_number(L, "scale", (scale.x + scale.y + scale.z) / 3);
  lua_pushinteger(L, parent);
  lua_setfield(L, -2, "parent");
  lua_getfield(L, rig->skinning, node->mName.data);
  lua_setfield(L, -2, "skins");
  append(L, rig->nodes);
  for (unsigned i = 0; i < node->mNumChildren; i++)
    add_node(rig, node->mChildren[i], number, depth + 1);
}

static void push_skinning_names(lua_State *L, const struct aiScene *scene) {
  lua_newtable(L);
  for (unsigned i = 0; i < scene->mNumMeshes; i++) {
    for (unsigned bone = 0; bone < scene->mMeshes[i]->mNumBones; bone++) {
      lua_pushboolean(L, true);
      lua_setfield(L, -2, scene->mMeshes[i]->mBones[bone]->mName.data);
    }
  }
}

static const struct aiNode *find_node(const struct aiNode *node, const char *name) {
  if (strcmp(node->mName.data, name) == 0) return node;
  for (unsigned i = 0; i < node->mNumChildren; i++) {
    const struct aiNode *found = find_node(node->mChildren[i], name);
    if (found) return found;
  }
  return NULL;
}

// At rest every bone puts a skin in the same place, so its first bone will do.
static void include_skin(const struct aiScene *scene, const struct aiMesh *mesh,
                         float corners[2][3]) {
  struct aiMatrix4x4 place = mesh->mBones[0]->mOffsetMatrix;
  const struct aiNode *node = find_node(scene->mRootNode, mesh->mBones[0]->mName.data);
  for (; node; node = node->mParent) {
    struct aiMatrix4x4 outer = node->mTransformation;
    aiMultiplyMatrix4(&outer, &place);
    place = outer;
  }
  for (unsigned i = 0; i < mesh->mNumVertices; i++) {
    struct aiVector3D vertex = mesh->mVertices[i];
    aiTransformVecByMatrix4(&vertex, &place);
    const float point[3] = {vertex.x, vertex.y, vertex.z};
    for (int axis = 0; axis < 3; axis++) {
      corners[0][axis] = fminf(corners[0][axis], point[axis]);
      corners[1][axis] = fmaxf(corners[1][axis], point[axis]);
    }
  }
}

static void set_bounds(lua_State *L, const struct aiScene *scene) {
  float corners[2][3] = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
  for (unsigned i = 0; i < scene->mNumMeshes; i++) {
    if (scene->mMeshes[i]->mNumBones > 0) include_skin(scene, scene->mMeshes[i], corners);
  }
  if (corners[0][0] > corners[1][0]) return;
  set_numbers(L, "lower", corners[0], 3);
  set_numbers(L, "upper", corners[1], 3);
}

static float seconds_of(double ticks, const struct aiAnimation *clip) {
  return (float)(fmax(ticks, 0) / (clip->mTicksPerSecond > 0 ? clip->mTicksPerSecond : 25));
}

static bool is_still(const struct aiNodeAnim *track) {
  for (unsigned i = 1; i < track->mNumPositionKeys; i++) {
    if (!aiVector3AreEqualEpsilon(&track->mPositionKeys[i].mValue, &track->mPositionKeys[0].mValue,
                                  1e-6F))
      return false;
  }
  return true;
}

// Most bones never leave their place in the parent, and then one key says it all.
static void set_positions(lua_State *L, const struct aiAnimation *clip,
                          const struct aiNodeAnim *track) {
  unsigned count = track->mNumPositionKeys > 1 && is_still(track) ? 1 : track->mNumPositionKeys;
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  for (const struct aiVectorKey *key = track->mPositionKeys; count-- > 0; key++) {
    kp_position_key packed = {seconds_of(key->mTime, clip),
                              {key->mValue.x, key->mValue.y, key->mValue.z}};
    luaL_addlstring(&buffer, (const char *)&packed, sizeof packed);
  }
  luaL_pushresult(&buffer);
  lua_setfield(L, -2, "positions");
}

static void set_rotations(lua_State *L, const struct aiAnimation *clip,
                          const struct aiNodeAnim *track) {
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  for (unsigned i = 0; i < track->mNumRotationKeys; i++) {
    const struct aiQuatKey *key = &track->mRotationKeys[i];
    kp_rotation_key packed = {seconds_of(key->mTime, clip), unit_rotation(key->mValue)};
    luaL_addlstring(&buffer, (const char *)&packed, sizeof packed);
  }
  luaL_pushresult(&buffer);
  lua_setfield(L, -2, "rotations");
}

static void push_clip(lua_State *L, const struct aiAnimation *clip) {
  lua_createtable(L, 0, 3);
  set_text(L, "name", clip->mName.data);
  set_number(L, "duration", seconds_of(clip->mDuration, clip));
  lua_newtable(L);
  for (unsigned i = 0; i < clip->mNumChannels; i++) {
    lua_createtable(L, 0, 3);
    set_text(L, "node", clip->mChannels[i]->mNodeName.data);
    set_positions(L, clip, clip->mChannels[i]);
    set_rotations(L, clip, clip->mChannels[i]);
    append(L, lua_gettop(L) - 1);
  }
  lua_setfield(L, -2, "tracks");
}

static void read_rig(lua_State *L, const struct aiScene *scene, const void *options) {
  (void)options;
  lua_newtable(L);
  push_skinning_names(L, scene);
  lua_newtable(L);
  walk rig = {L, .nodes = lua_gettop(L), .skinning = lua_gettop(L) - 1};
  add_node(&rig, scene->mRootNode, 0, 0);
  lua_setfield(L, -3, "nodes");
  lua_pop(L, 1);
  set_bounds(L, scene);
  lua_newtable(L);
  for (unsigned i = 0; i < scene->mNumAnimations; i++) {
    push_clip(L, scene->mAnimations[i]);
    append(L, lua_gettop(L) - 1);
  }
  lua_setfield(L, -2, "clips");
}

int kp_import_read_rig(lua_State *L) {
  return kp_import_scene(L, luaL_checkstring(L, 1), 0, read_rig, NULL);
}
