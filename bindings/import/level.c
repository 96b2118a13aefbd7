// read_level(path, scale, up) gives a list of the file's meshes, each where its node puts it:
// { object =, material =, vertices = packed floats, indices = packed 32-bit numbers from 0 }.
#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <lauxlib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "kipup/geometry/shape.h"
#include "module.h"
#include "scene.h"

enum axis { AXIS_X, AXIS_Y, AXIS_Z, AXIS_OF_FILE };

typedef struct level_options {
  double scale;
  enum axis up;
} level_options;

// An affine map. Doubles, so that a deep tree of nodes rounds only once.
typedef struct placement {
  double rows[3][4];
} placement;

typedef struct walk {
  lua_State *L;
  const struct aiScene *scene;
  size_t vertex_count, triangle_count;
} walk;

static placement compose(const placement *parent, const struct aiMatrix4x4 *child) {
  ai_real cells[4][4];
  memcpy(cells, child, sizeof cells);
  placement result;
  for (int row = 0; row < 3; row++) {
    const double *left = parent->rows[row];
    for (int column = 0; column < 4; column++) {
      result.rows[row][column] = left[0] * cells[0][column] + left[1] * cells[1][column] +
                                 left[2] * cells[2][column] + (column == 3 ? left[3] : 0);
    }
  }
  return result;
}

static bool mirrors(const placement *place) {
  const double *x = place->rows[0];
  const double *y = place->rows[1];
  const double *z = place->rows[2];
  return x[0] * (y[1] * z[2] - y[2] * z[1]) + x[1] * (y[2] * z[0] - y[0] * z[2]) +
             x[2] * (y[0] * z[1] - y[1] * z[0]) <
         0;
}

static void push_vertices(lua_State *L, const struct aiMesh *mesh, const placement *place) {
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  for (unsigned i = 0; i < mesh->mNumVertices; i++) {
    struct aiVector3D vertex = mesh->mVertices[i];
    for (int axis = 0; axis < 3; axis++) {
      const double *row = place->rows[axis];
      double value = row[0] * vertex.x + row[1] * vertex.y + row[2] * vertex.z + row[3];
      if (!(fabs(value) <= KP_MAX_MAGNITUDE)) {
        luaL_error(L, "a vertex of '%s' has the coordinate %f, and the limit is %d m",
                   mesh->mName.data, value, (int)KP_MAX_MAGNITUDE);
      }
      float coordinate = (float)value;
      luaL_addlstring(&buffer, (const char *)&coordinate, sizeof coordinate);
    }
  }
  luaL_pushresult(&buffer);
}

// Points and lines are left out.
static void push_indices(walk *level, const struct aiMesh *mesh, bool mirrored) {
  luaL_Buffer buffer;
  luaL_buffinit(level->L, &buffer);
  for (unsigned i = 0; i < mesh->mNumFaces; i++) {
    if (mesh->mFaces[i].mNumIndices != 3) continue;
    const unsigned *face = mesh->mFaces[i].mIndices;
    uint32_t corners[3] = {face[0], face[mirrored ? 2 : 1], face[mirrored ? 1 : 2]};
    luaL_addlstring(&buffer, (const char *)corners, sizeof corners);
    level->triangle_count++;
  }
  luaL_pushresult(&buffer);
}

// assimp makes up these names where the file has none.
static void set_name(lua_State *L, const char *field, const char *name) {
  if (!*name || strcmp(name, AI_DEFAULT_MATERIAL_NAME) == 0) return;
  if (strcmp(name, "defaultobject") == 0 || strncmp(name, "$$$", 3) == 0) return;
  lua_pushstring(L, name);
  lua_setfield(L, -2, field);
}

static void add_mesh(walk *level, const struct aiNode *node, const struct aiMesh *mesh,
                     const placement *place) {
  lua_State *L = level->L;
  lua_newtable(L);
  set_name(L, "object", node->mName.data);
  struct aiString material = {0};
  aiGetMaterialString(level->scene->mMaterials[mesh->mMaterialIndex], AI_MATKEY_NAME, &material);
  set_name(L, "material", material.data);
  push_vertices(L, mesh, place);
  lua_setfield(L, -2, "vertices");
  push_indices(level, mesh, mirrors(place));
  lua_setfield(L, -2, "indices");
  lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
  level->vertex_count += mesh->mNumVertices;
  if (level->vertex_count > KP_MAX_MESH_VERTICES || level->triangle_count > KP_MAX_MESH_TRIANGLES) {
    luaL_error(L, "it is over the limit of %d triangles or %d vertices", KP_MAX_MESH_TRIANGLES,
               KP_MAX_MESH_VERTICES);
  }
}

static void add_node(walk *level, const struct aiNode *node, const placement *parent) {
  placement place = compose(parent, &node->mTransformation);
  for (unsigned i = 0; i < node->mNumMeshes; i++) {
    add_mesh(level, node, level->scene->mMeshes[node->mMeshes[i]], &place);
  }
  for (unsigned i = 0; i < node->mNumChildren; i++) add_node(level, node->mChildren[i], &place);
}

// An FBX file states its up axis. Later versions of assimp turn the root by it themselves.
static enum axis up_axis_of(const struct aiScene *scene) {
  const struct aiMetadata *data = scene->mMetaData;
  if (!data || scene->mRootNode->mTransformation.b2 == 0) return AXIS_Y;
  for (unsigned i = 0; i < data->mNumProperties; i++) {
    if (strcmp(data->mKeys[i].data, "UpAxis") != 0 || data->mValues[i].mType != AI_INT32) continue;
    int32_t axis = *(const int32_t *)data->mValues[i].mData;
    if (axis == AXIS_X || axis == AXIS_Z) return (enum axis)axis;
  }
  return AXIS_Y;
}

static void read_level(lua_State *L, const struct aiScene *scene, const void *context) {
  const level_options *options = context;
  double scale = options->scale;
  const placement upright[] = {
      [AXIS_X] = {{{0, -scale, 0, 0}, {scale, 0, 0, 0}, {0, 0, scale, 0}}},
      [AXIS_Y] = {{{scale, 0, 0, 0}, {0, scale, 0, 0}, {0, 0, scale, 0}}},
      [AXIS_Z] = {{{scale, 0, 0, 0}, {0, 0, scale, 0}, {0, -scale, 0, 0}}},
  };
  walk level = {.L = L, .scene = scene};
  lua_newtable(L);
  add_node(&level, scene->mRootNode,
           &upright[options->up == AXIS_OF_FILE ? up_axis_of(scene) : options->up]);
  if (level.triangle_count == 0) luaL_error(L, "it holds no triangles");
}

int kp_import_read_level(lua_State *L) {
  static const char *const axes[] = {"x", "y", "z", "file", NULL};
  const char *path = luaL_checkstring(L, 1);
  level_options options = {luaL_optnumber(L, 2, 1),
                           (enum axis)luaL_checkoption(L, 3, "file", axes)};
  unsigned steps = aiProcess_Triangulate | aiProcess_JoinIdenticalVertices;
  return kp_import_scene(L, path, steps, read_level, &options);
}
