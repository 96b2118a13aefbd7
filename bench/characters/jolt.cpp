// Jolt's CharacterVirtual with its default settings, driven as its own sample drives it.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "measure.h"
#include "scene.h"

using namespace JPH;

enum { LEVEL, CHARACTERS, LAYER_COUNT };

static const float TICK = 1.0F / 60;

static void start_jolt() {
  if (Factory::sInstance) return;
  RegisterDefaultAllocator();
  Factory::sInstance = new Factory;
  RegisterTypes();
}

static void add_level(PhysicsSystem &system, const Level &level) {
  VertexList vertices;
  IndexedTriangleList triangles;
  for (kp_vec3 vertex : level.vertices) vertices.push_back({vertex.x, vertex.y, vertex.z});
  for (size_t i = 0; i < level.indices.size(); i += 3) {
    triangles.push_back({level.indices[i], level.indices[i + 1], level.indices[i + 2], 0});
  }
  BodyCreationSettings body(MeshShapeSettings(vertices, triangles).Create().Get(), RVec3::sZero(),
                            Quat::sIdentity(), EMotionType::Static, LEVEL);
  system.GetBodyInterface().CreateAndAddBody(body, EActivation::DontActivate);
}

// Inner bodies are how a large crowd collides: CharacterVsCharacterCollisionSimple tests all pairs.
static std::vector<Ref<CharacterVirtual>> add_characters(PhysicsSystem &system,
                                                         const Crowd &crowd) {
  CharacterVirtualSettings settings;
  settings.mShape = new CapsuleShape(0.55F, 0.35F);
  settings.mShapeOffset = Vec3(0, 0.9F, 0);
  settings.mMaxSlopeAngle = DegreesToRadians(45);
  settings.mSupportingVolume = Plane(Vec3::sAxisY(), -0.35F);
  settings.mInnerBodyShape = crowd.solid ? settings.mShape : nullptr;
  settings.mInnerBodyLayer = CHARACTERS;
  std::vector<Ref<CharacterVirtual>> characters;
  for (kp_vec3 start : crowd.starts) {
    settings.mID = CharacterID::sNextCharacterID();
    characters.push_back(new CharacterVirtual(&settings, RVec3(start.x, start.y, start.z),
                                              Quat::sIdentity(), &system));
  }
  return characters;
}

static bool is_grounded(const CharacterVirtual &character) {
  return character.GetGroundState() == CharacterBase::EGroundState::OnGround;
}

static void walk(PhysicsSystem &system, CharacterVirtual &character, kp_vec3 wish,
                 TempAllocator &allocator) {
  float falling = is_grounded(character) ? 0 : character.GetLinearVelocity().GetY();
  character.SetLinearVelocity(Vec3(wish.x, falling, wish.z) + system.GetGravity() * TICK);
  CharacterVirtual::ExtendedUpdateSettings settings;
  settings.mWalkStairsStepUp = Vec3(0, 0.35F, 0);
  character.ExtendedUpdate(TICK, system.GetGravity(), settings,
                           system.GetDefaultBroadPhaseLayerFilter(CHARACTERS),
                           system.GetDefaultLayerFilter(CHARACTERS), {}, {}, allocator);
}

// The time is that of the characters alone, without the physics step that keeps the tree tight.
static double run(PhysicsSystem &system, Crowd &crowd) {
  TempAllocatorImpl allocator(64 << 20);
  JobSystemSingleThreaded jobs(cMaxPhysicsJobs);
  add_level(system, crowd.level);
  std::vector<Ref<CharacterVirtual>> characters = add_characters(system, crowd);
  system.OptimizeBroadPhase();
  std::vector<kp_vec3> places = crowd.starts;
  double seconds = 0;
  crowd.peer_metres = crowd.peer_grounded = 0;
  for (int tick = 0; tick < crowd.ticks; tick++) {
    double start = kp_clock_thread_seconds();
    for (size_t i = 0; i < characters.size(); i++) {
      walk(system, *characters[i], crowd.velocity(tick, i), allocator);
    }
    seconds += kp_clock_thread_seconds() - start;
    system.Update(TICK, 1, &allocator, &jobs);
    for (size_t i = 0; i < characters.size(); i++) {
      RVec3 position = characters[i]->GetPosition();
      crowd.peer_metres += hypot(position.GetX() - places[i].x, position.GetZ() - places[i].z);
      crowd.peer_grounded += is_grounded(*characters[i]);
      places[i] = {position.GetX(), position.GetY(), position.GetZ()};
    }
  }
  return seconds;
}

double run_jolt(void *scene) {
  Crowd &crowd = *(Crowd *)scene;
  start_jolt();
  BroadPhaseLayerInterfaceTable trees(LAYER_COUNT, LAYER_COUNT);
  trees.MapObjectToBroadPhaseLayer(LEVEL, BroadPhaseLayer(LEVEL));
  trees.MapObjectToBroadPhaseLayer(CHARACTERS, BroadPhaseLayer(CHARACTERS));
  ObjectLayerPairFilterTable pairs(LAYER_COUNT);
  pairs.EnableCollision(LEVEL, CHARACTERS);
  if (crowd.solid) pairs.EnableCollision(CHARACTERS, CHARACTERS);
  ObjectVsBroadPhaseLayerFilterTable tree_pairs(trees, LAYER_COUNT, pairs, LAYER_COUNT);
  PhysicsSystem system;
  system.Init(crowd.starts.size() + 1, 0, 1024, 1024, trees, tree_pairs, pairs);
  return run(system, crowd);
}
