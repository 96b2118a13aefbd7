// A plain humanoid of 15 capsules and 70 kg in a T-pose, and scenes of many of them. The tests, the
// benchmark and the check between platforms share these, so nothing here needs cmocka.
#ifndef SPEC_SUPPORT_DOLLS_H
#define SPEC_SUPPORT_DOLLS_H

#include "kipup/collision/body.h"
#include "kipup/ragdoll/ragdoll.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { DOLL_PARTS = 15, TERRAIN_SIDE = 225 };

typedef struct doll_table {
  kp_part parts[DOLL_PARTS]; // Parents come first.
  int parents[DOLL_PARTS];
  kp_transform rest[DOLL_PARTS];      // Of each capsule, which lies along its own Y.
  kp_transform frames[DOLL_PARTS][2]; // Of each joint: in the parent, and in the part.
} doll_table;

// Where a doll's feet are, and how it moves: it turns about them.
typedef struct doll_start {
  kp_transform feet;
  kp_vec3 velocity, spin;
} doll_start;

typedef struct doll {
  kp_body bodies[DOLL_PARTS];
  kp_joint joints[DOLL_PARTS];
} doll;

// The worst of each, in metres and radians.
typedef struct doll_faults {
  float gap, depth, overshoot;
} doll_faults;

// The height of the ground, and the cosine of its slope.
typedef float ground_height(float x, float z, float *level);

doll_table doll_table_make(float joint_friction);
kp_part_state doll_part_at_start(const doll_table *table, int part, doll_start start);

// Built from bodies and joints, as one cluster.
doll doll_add(kp_world *world, const doll_table *table, doll_start start);
void doll_read(const kp_world *world, const kp_body *bodies, kp_transform parts[DOLL_PARTS]);

// Raises `worst` to what this pose shows. It uses nothing but the transforms.
void doll_find_faults(const doll_table *table, const kp_transform parts[DOLL_PARTS],
                      ground_height *ground, doll_faults *worst);

// 3 m apart, lifted by 5 cm and toppling; and four columns of dolls, face up.
doll_start doll_in_field(int index, int count, ground_height *ground, uint64_t seed);
doll_start doll_in_pile(int index, uint64_t seed);

// A box floor with its top at y = 0, and 200 m of hills in 100,352 triangles.
float flat_ground(float x, float z, float *level);
float hilly_ground(float x, float z, float *level);
kp_body add_floor(kp_world *world);
kp_shape *make_terrain(void);

// A square mesh about the origin, with `side` vertices along each edge.
kp_shape *make_ground(ground_height *ground, uint32_t side, float cell);

// Stops the program unless the status is KP_OK.
void require(kp_status status);

#ifdef __cplusplus
}
#endif

#endif
