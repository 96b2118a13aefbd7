#include "engine.h"
#include "kipup/world/world.h"

namespace {

class Kipup : public Engine {
public:
  explicit Kipup(const Scene &scene) {
    kp_world_definition definition = kp_world_defaults();
    definition.sleep = scene.sleep;
    definition.threads = scene.threads;
    definition.lanes = scene.lanes;
    kp_world_create(&definition, &world, nullptr);
    if (scene.terrain) {
      kp_body_definition ground = kp_body_defaults();
      ground.shape = scene.terrain;
      kp_body body;
      kp_world_add_body(world, &ground, &body, nullptr);
    } else {
      add_floor(world);
    }
    for (const doll_start &start : scene.starts)
      dolls.push_back(doll_add(world, &scene.table, start));
  }
  ~Kipup() override { kp_world_destroy(world); }
  void step() override { kp_world_step(world); }
  void read(int index, kp_transform parts[DOLL_PARTS]) const override {
    doll_read(world, dolls[index].bodies, parts);
  }
  bool is_asleep() const override {
    for (const doll &next : dolls) {
      kp_body_state state;
      kp_body_read(world, next.bodies[0], &state, nullptr);
      if (!state.asleep) return false;
    }
    return true;
  }

  kp_world *world = nullptr;
  std::vector<doll> dolls;
};

} // namespace

std::unique_ptr<Engine> make_kipup(const Scene &scene) { return std::make_unique<Kipup>(scene); }

uint64_t hash_of(const Engine &engine) {
  return kp_world_hash(static_cast<const Kipup &>(engine).world);
}
