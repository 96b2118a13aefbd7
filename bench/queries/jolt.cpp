// Jolt with its default settings and an optimised broad phase, through the queries that take no
// locks, which are its fastest.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "scene.h"

using namespace JPH;

namespace {

Vec3 vector_of(kp_vec3 vector) { return {vector.x, vector.y, vector.z}; }

Ref<Shape> shape_of(const Prop &prop, bool exact) {
  if (prop.kind == KP_SPHERE) return new SphereShape(prop.extent);
  if (prop.kind == KP_CAPSULE) return new CapsuleShape(prop.extent, prop.extent / 2);
  return new BoxShape(Vec3::sReplicate(prop.extent), exact ? 0 : cDefaultConvexRadius);
}

Ref<Shape> terrain_of(const Scene &scene) {
  VertexList vertices;
  IndexedTriangleList triangles;
  for (kp_vec3 vertex : scene.vertices) vertices.push_back({vertex.x, vertex.y, vertex.z});
  for (size_t i = 0; i < scene.indices.size(); i += 3) {
    triangles.push_back({scene.indices[i], scene.indices[i + 1], scene.indices[i + 2], 0});
  }
  return MeshShapeSettings(vertices, triangles).Create().Get();
}

// Stores nothing, so that Jolt is not charged for a growing array.
struct Counter : CollideShapeCollector {
  int count = 0;
  void AddHit(const CollideShapeResult & /*result*/) override { count++; }
};

struct Peer : Engine {
  BroadPhaseLayerInterfaceTable trees{1, 1};
  ObjectLayerPairFilterTable pairs{1};
  std::unique_ptr<ObjectVsBroadPhaseLayerFilterTable> tree_filter;
  PhysicsSystem system;
  ShapeCastSettings sweep_settings;
  Ref<Shape> probe = new CapsuleShape(PROBE_HEIGHT / 2 - PROBE_RADIUS, PROBE_RADIUS);

  Peer(const Scene &scene, bool exact) {
    if (exact) sweep_settings.SetBackFaceMode(EBackFaceMode::CollideWithBackFaces);
    trees.MapObjectToBroadPhaseLayer(0, BroadPhaseLayer(0));
    tree_filter = std::make_unique<ObjectVsBroadPhaseLayerFilterTable>(trees, 1, pairs, 1);
    system.Init((uint)scene.props.size() + 1, 0, 1024, 1024, trees, *tree_filter, pairs);
    for (const Prop &prop : scene.props) add(shape_of(prop, exact), prop.transform);
    if (!scene.vertices.empty()) add(terrain_of(scene), {{0, 0, 0}, {0, 0, 0, 1}});
    system.OptimizeBroadPhase();
  }

  void add(const Shape *shape, kp_transform transform) {
    kp_quat turn = transform.rotation;
    BodyCreationSettings body(shape, vector_of(transform.position),
                              Quat(turn.x, turn.y, turn.z, turn.w), EMotionType::Static, 0);
    system.GetBodyInterface().CreateAndAddBody(body, EActivation::DontActivate);
  }

  float overlap(const Query &query) const {
    Counter counter;
    Vec3 center = vector_of(query.origin);
    system.GetNarrowPhaseQueryNoLock().CollideShape(
        probe, Vec3::sOne(), RMat44::sTranslation(center), {}, center, counter);
    return (float)counter.count;
  }

  float ray(const Query &query) const {
    RayCastResult hit;
    RRayCast cast(vector_of(query.origin), vector_of(query.direction) * RAY_LENGTH);
    return system.GetNarrowPhaseQueryNoLock().CastRay(cast, hit) ? hit.mFraction * RAY_LENGTH : -1;
  }

  float sweep(const Query &query) const {
    Vec3 from = vector_of(query.origin);
    RShapeCast cast(probe, Vec3::sOne(), RMat44::sTranslation(from),
                    vector_of(query.direction) * SWEEP_LENGTH);
    ClosestHitCollisionCollector<CastShapeCollector> nearest;
    system.GetNarrowPhaseQueryNoLock().CastShape(cast, sweep_settings, from, nearest);
    return nearest.HadHit() ? nearest.mHit.mFraction * SWEEP_LENGTH : -1;
  }

  void answer(Ask ask, const std::vector<Query> &queries, float *answers) override {
    for (const Query &query : queries) {
      *answers++ = ask == Ask::overlap ? overlap(query)
                   : ask == Ask::ray   ? ray(query)
                                       : sweep(query);
    }
  }
};

} // namespace

std::unique_ptr<Engine> load_jolt(const Scene &scene, bool exact) {
  if (!Factory::sInstance) {
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();
  }
  return std::make_unique<Peer>(scene, exact);
}
