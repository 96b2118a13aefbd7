// The same dolls in Jolt, with its default solver settings, on one thread.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/GroupFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "engine.h"

using namespace JPH;

namespace {

enum : uint8 { FIXED, MOVING, LAYERS };
constexpr float FRICTION = 0.6F;

Vec3 to_jolt(kp_vec3 v) { return {v.x, v.y, v.z}; }
Quat to_jolt(kp_quat q) { return Quat(q.x, q.y, q.z, q.w).Normalized(); }

Ref<Shape> ground_shape(const kp_shape *terrain) {
  if (!terrain) return new BoxShape(Vec3(60, 1, 60));
  kp_mesh_definition mesh = kp_shape_describe(terrain).mesh;
  VertexList vertices;
  IndexedTriangleList triangles;
  for (const kp_vec3 *v = mesh.vertices; v < mesh.vertices + mesh.vertex_count; v++) {
    vertices.emplace_back(v->x, v->y, v->z);
  }
  const uint32_t *corners = mesh.indices;
  for (int i = 0; i < mesh.triangle_count; i++, corners += 3) {
    triangles.emplace_back(corners[0], corners[1], corners[2], 0);
  }
  return MeshShapeSettings(vertices, triangles).Create().Get();
}

Constraint *make_hinge(const kp_part &part, const kp_transform frames[2], Body *bodies[2]) {
  HingeConstraintSettings hinge;
  hinge.mSpace = EConstraintSpace::LocalToBodyCOM;
  hinge.mPoint1 = to_jolt(frames[0].position);
  hinge.mPoint2 = to_jolt(frames[1].position);
  hinge.mHingeAxis1 = to_jolt(frames[0].rotation).RotateAxisX();
  hinge.mHingeAxis2 = to_jolt(frames[1].rotation).RotateAxisX();
  hinge.mNormalAxis1 = to_jolt(frames[0].rotation).RotateAxisY();
  hinge.mNormalAxis2 = to_jolt(frames[1].rotation).RotateAxisY();
  hinge.mLimitsMin = part.lower;
  hinge.mLimitsMax = part.upper;
  hinge.mMaxFrictionTorque = part.friction;
  return hinge.Create(*bodies[0], *bodies[1]);
}

Constraint *make_ball(const kp_part &part, const kp_transform frames[2], Body *bodies[2]) {
  SwingTwistConstraintSettings ball;
  ball.mSpace = EConstraintSpace::LocalToBodyCOM;
  ball.mPosition1 = to_jolt(frames[0].position);
  ball.mPosition2 = to_jolt(frames[1].position);
  ball.mTwistAxis1 = to_jolt(frames[0].rotation).RotateAxisX();
  ball.mTwistAxis2 = to_jolt(frames[1].rotation).RotateAxisX();
  ball.mPlaneAxis1 = to_jolt(frames[0].rotation).RotateAxisY();
  ball.mPlaneAxis2 = to_jolt(frames[1].rotation).RotateAxisY();
  ball.mNormalHalfConeAngle = ball.mPlaneHalfConeAngle = part.cone;
  ball.mTwistMinAngle = part.lower;
  ball.mTwistMaxAngle = part.upper;
  ball.mMaxFrictionTorque = part.friction;
  return ball.Create(*bodies[0], *bodies[1]);
}

class Jolt : public Engine {
public:
  explicit Jolt(const Scene &scene) {
    pairs.EnableCollision(MOVING, FIXED);
    pairs.EnableCollision(MOVING, MOVING);
    layers.MapObjectToBroadPhaseLayer(FIXED, BroadPhaseLayer(FIXED));
    layers.MapObjectToBroadPhaseLayer(MOVING, BroadPhaseLayer(MOVING));
    filter = std::make_unique<ObjectVsBroadPhaseLayerFilterTable>(layers, LAYERS, pairs, LAYERS);
    uint count = uint(scene.starts.size()) * DOLL_PARTS + 1;
    system.Init(count, 0, 16 * count, 8 * count, layers, *filter, pairs);
    add_ground(scene);
    describe_parts(scene.table);
    for (const doll_start &start : scene.starts) add_doll(scene, start);
    system.OptimizeBroadPhase();
  }

  void step() override {
    if (system.Update(1.0F / 60, 1, &memory, &jobs) != EPhysicsUpdateError::None) abort();
  }

  void read(int doll, kp_transform parts[DOLL_PARTS]) const override {
    for (int i = 0; i < DOLL_PARTS; i++) {
      Vec3 p = bodies[doll * DOLL_PARTS + i]->GetPosition();
      Quat q = bodies[doll * DOLL_PARTS + i]->GetRotation();
      parts[i] = {{p.GetX(), p.GetY(), p.GetZ()}, {q.GetX(), q.GetY(), q.GetZ(), q.GetW()}};
    }
  }

  bool is_asleep() const override { return system.GetNumActiveBodies(EBodyType::RigidBody) == 0; }

private:
  void add_ground(const Scene &scene) {
    BodyCreationSettings ground(ground_shape(scene.terrain), Vec3(0, scene.terrain ? 0 : -1, 0),
                                Quat::sIdentity(), EMotionType::Static, FIXED);
    ground.mFriction = FRICTION;
    system.GetBodyInterface().CreateAndAddBody(ground, EActivation::DontActivate);
  }

  void describe_parts(const doll_table &table) {
    for (int i = 0; i < DOLL_PARTS; i++) {
      const kp_part &part = table.parts[i];
      float half = (to_jolt(part.point1) - to_jolt(part.point0)).Length() / 2;
      shapes[i] = new CapsuleShape(half, part.radius);
      if (i > 0) joined->DisableCollision(i, table.parents[i]);
    }
  }

  void add_part(const Scene &scene, int part, const kp_part_state &state) {
    BodyCreationSettings body(shapes[part], to_jolt(state.transform.position),
                              to_jolt(state.transform.rotation), EMotionType::Dynamic, MOVING);
    body.mLinearVelocity = to_jolt(state.velocity);
    body.mAngularVelocity = to_jolt(state.angular_velocity);
    body.mFriction = FRICTION;
    body.mAllowSleeping = scene.sleep;
    body.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
    body.mMassPropertiesOverride.mMass = scene.table.parts[part].mass;
    body.mCollisionGroup = CollisionGroup(joined, uint32(bodies.size() / DOLL_PARTS), part);
    bodies.push_back(system.GetBodyInterface().CreateBody(body));
    system.GetBodyInterface().AddBody(bodies.back()->GetID(), EActivation::Activate);
  }

  void add_doll(const Scene &scene, const doll_start &start) {
    const doll_table &table = scene.table;
    size_t first = bodies.size();
    for (int i = 0; i < DOLL_PARTS; i++) add_part(scene, i, doll_part_at_start(&table, i, start));
    for (int i = 1; i < DOLL_PARTS; i++) {
      Body *ends[2] = {bodies[first + table.parents[i]], bodies[first + i]};
      auto *make = table.parts[i].joint == KP_JOINT_HINGE ? make_hinge : make_ball;
      system.AddConstraint(make(table.parts[i], table.frames[i], ends));
    }
  }

  ObjectLayerPairFilterTable pairs{LAYERS};
  BroadPhaseLayerInterfaceTable layers{LAYERS, LAYERS};
  std::unique_ptr<ObjectVsBroadPhaseLayerFilterTable> filter;
  TempAllocatorImpl memory{256U << 20};
  JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
  Ref<GroupFilterTable> joined = new GroupFilterTable(DOLL_PARTS);
  Ref<Shape> shapes[DOLL_PARTS];
  PhysicsSystem system;
  std::vector<Body *> bodies;
};

} // namespace

std::unique_ptr<Engine> make_jolt(const Scene &scene) {
  RegisterDefaultAllocator();
  if (!Factory::sInstance) {
    Factory::sInstance = new Factory();
    RegisterTypes();
  }
  return std::make_unique<Jolt>(scene);
}
