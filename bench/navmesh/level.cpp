#include "level.h"

#include <cstdio>
#include <cstdlib>

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include "kipup/collision/body.h"
#include "kipup/world/world.h"

void require(kp_status status, const kp_error &error) {
  if (status == KP_OK) return;
  std::fprintf(stderr, "%s\n", error.message);
  std::exit(1);
}

static void append(Level &level, const aiMesh &mesh, float scale) {
  auto first = static_cast<uint32_t>(level.vertices.size());
  for (unsigned i = 0; i < mesh.mNumVertices; i++) {
    aiVector3D vertex = mesh.mVertices[i];
    level.vertices.push_back({vertex.x * scale, vertex.y * scale, vertex.z * scale});
  }
  for (unsigned i = 0; i < mesh.mNumFaces; i++) {
    if (mesh.mFaces[i].mNumIndices != 3) continue;
    for (int corner = 0; corner < 3; corner++)
      level.indices.push_back(first + mesh.mFaces[i].mIndices[corner]);
  }
}

static kp_world *make_world(const Level &level) {
  kp_error error;
  kp_world *world = nullptr;
  kp_world_definition settings = kp_world_defaults();
  require(kp_world_create(&settings, &world, &error), error);
  kp_mesh_definition mesh = {level.vertices.data(),
                             static_cast<int>(level.vertices.size()),
                             level.indices.data(),
                             static_cast<int>(level.indices.size() / 3),
                             nullptr,
                             0};
  kp_shape *shape = nullptr;
  require(kp_shape_create_mesh(&mesh, &shape, &error), error);
  kp_body_definition definition = kp_body_defaults();
  definition.shape = shape;
  kp_body body;
  require(kp_world_add_body(world, &definition, &body, &error), error);
  kp_shape_release(shape);
  return world;
}

Level::Level(const std::string &file, float scale) : name(file.substr(0, file.find('.'))) {
  const char *data = std::getenv("KIPUP_DATA");
  std::string path = std::string(data ? data : "KIPUP_DATA") + "/levels/" + file;
  const aiScene *scene =
      aiImportFile(path.c_str(), aiProcess_Triangulate | aiProcess_PreTransformVertices);
  if (!scene) {
    std::fprintf(stderr, "cannot read %s\n", path.c_str());
    std::exit(1);
  }
  for (unsigned i = 0; i < scene->mNumMeshes; i++) append(*this, *scene->mMeshes[i], scale);
  aiReleaseImport(scene);
  world = make_world(*this);
}

Level::~Level() { kp_world_destroy(world); }

kp_space *bake(const Level &level, const kp_profile &profile, float cell) {
  kp_bake_settings settings = kp_bake_defaults();
  settings.cell = cell;
  kp_space *navmesh = nullptr;
  kp_error error;
  require(kp_world_bake_navmesh(level.world, &settings, &profile, &navmesh, &error), error);
  return navmesh;
}

Pair random_pair(kp_space *navmesh, uint64_t *seed) {
  kp_path path = {};
  kp_path_request request = kp_path_request_defaults();
  kp_error error;
  do {
    for (kp_vec3 *end : {&request.from, &request.to}) {
      kp_random_request random = {nullptr, nullptr, 0, ++*seed};
      require(kp_navmesh_random_point(navmesh, &random, end, &error), error);
    }
  } while (kp_space_find_path(navmesh, &request, &path, nullptr) != KP_OK);
  kp_path_free(&path);
  return {request.from, request.to};
}
