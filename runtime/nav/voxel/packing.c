// A record is a box within one brick: its kp_voxel, its first x, y and z, and its last.
#include "nav/lattice/packing.h"

#include "nav/voxel/voxels.h"

enum { RECORD_WORDS = 7 };

typedef struct box_packer {
  kp_packer packer;
  kp_voxel voxel;
} box_packer;

static void pack_box(void *context, kp_cell_box box) {
  box_packer *with = context;
  const int words[RECORD_WORDS] = {(int)with->voxel, box.lower.x, box.lower.y, box.lower.z,
                                   box.upper.x,      box.upper.y, box.upper.z};
  kp_pack_words(&with->packer, words, RECORD_WORDS);
}

kp_status kp_voxels_pack(const kp_space *voxels, void *bytes, size_t capacity, size_t *size,
                         kp_error *error) {
  KP_TRY(kp_space_check_kind(voxels, &kp_voxels_kind, error));
  const kp_volume *volumes = ((const kp_voxels *)voxels)->volumes;
  box_packer with = {kp_packer_begin(bytes, capacity), KP_VOXEL_SOLID};
  kp_volume_visit(&volumes[KP_SOLIDS], pack_box, &with);
  with.voxel = KP_VOXEL_UNLOADED;
  kp_volume_visit(&volumes[KP_UNLOADED], pack_box, &with);
  *size = with.packer.size;
  return KP_OK;
}

static kp_status read_boxes(kp_space *voxels, const char *bytes, size_t size, kp_error *error) {
  for (size_t at = 2; at < size; at += 2 * RECORD_WORDS) {
    int words[RECORD_WORDS];
    kp_unpack_words(bytes + at, words, RECORD_WORDS);
    kp_cell_box box = {{words[1], words[2], words[3]}, {words[4], words[5], words[6]}};
    bool in_one_brick = kp_cell_equals(kp_brick_of(box.lower), kp_brick_of(box.upper));
    kp_status status = in_one_brick ? kp_voxels_fill(voxels, box, words[0], error) : KP_MISUSE;
    if (status == KP_MISUSE)
      return kp_fail(error, "malformed", "the packed box at byte %zu is wrong", at);
    KP_TRY(status);
  }
  return KP_OK;
}

kp_status kp_voxels_unpack(const char *bytes, size_t size, const kp_cell_layout *layout,
                           kp_medium medium, kp_space **voxels, kp_error *error) {
  KP_TRY(kp_check_packing(bytes, size, RECORD_WORDS, error));
  kp_space *made;
  KP_TRY(kp_voxels_create(layout, medium, &made, error));
  return kp_space_hand_over(made, read_boxes(made, bytes, size, error), voxels);
}
