// The dolls as a game has them: characters with a rig, gone limp, and every default.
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
    kp_rig_definition description = {};
    description.parts = scene.table.parts;
    description.part_count = DOLL_PARTS;
    require(kp_rig_create(&description, &rig, nullptr));
    for (int i = 0; i < DOLL_PARTS; i++)
      places[i] = kp_rig_find_part(rig, scene.table.parts[i].name);
    for (const doll_start &start : scene.starts) add_doll(scene.table, start);
  }

  ~Kipup() override {
    kp_world_destroy(world);
    kp_rig_release(rig);
  }

  void step() override { kp_world_step(world); }

  void read(int doll, kp_transform parts[DOLL_PARTS]) const override {
    kp_transform ours[DOLL_PARTS];
    require(kp_ragdoll_read_transforms(world, dolls[doll], ours, nullptr));
    for (int i = 0; i < DOLL_PARTS; i++) parts[i] = ours[places[i]];
  }

  bool is_asleep() const override {
    for (kp_character character : dolls) {
      kp_ragdoll ragdoll;
      require(kp_character_get_ragdoll(world, character, &ragdoll, nullptr));
      if (!ragdoll.asleep) return false;
    }
    return true;
  }

  kp_world *world = nullptr;

private:
  void add_doll(const doll_table &table, const doll_start &start) {
    kp_character_definition definition = kp_character_defaults();
    definition.rig = rig;
    definition.position = start.feet.position;
    kp_character character;
    require(kp_world_add_character(world, &definition, &character, nullptr));
    require(kp_character_go_limp(world, character, nullptr));
    kp_part_state parts[DOLL_PARTS];
    for (int i = 0; i < DOLL_PARTS; i++) parts[places[i]] = doll_part_at_start(&table, i, start);
    require(kp_ragdoll_write_parts(world, character, parts, nullptr));
    dolls.push_back(character);
  }

  kp_rig *rig = nullptr;
  int places[DOLL_PARTS] = {}; // Of the table's parts in the rig.
  std::vector<kp_character> dolls;
};

} // namespace

std::unique_ptr<Engine> make_kipup(const Scene &scene) { return std::make_unique<Kipup>(scene); }

uint64_t hash_of(const Engine &engine) {
  return kp_world_hash(static_cast<const Kipup &>(engine).world);
}
