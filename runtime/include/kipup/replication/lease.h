// Lending a limp ragdoll to a client, which simulates it and reports where it goes. The server
// checks each report, and follows the good ones. Who gets a lease is the host's rule.
#ifndef KIPUP_REPLICATION_LEASE_H
#define KIPUP_REPLICATION_LEASE_H

#include "kipup/replication/publisher.h"

typedef struct kp_lease_limits {
  float speed;     // Metres a second that the pelvis may gain beyond its blows and its fall.
  float reach;     // Metres that it may travel beyond a flight, 2 s of sliding, and twice its fall.
  float joint_gap; // Metres that a part may be from where its joints put it.
} kp_lease_limits;

// A change in the motion of a ragdoll as a whole.
typedef struct kp_shove {
  kp_vec3 velocity, spin;
} kp_shove;

typedef struct kp_lease kp_lease;

// 6 m/s, 6 m and 0.25 m.
KP_API kp_lease_limits kp_lease_defaults(void);

// Starts a lease on a limp character, and gives the motion that its owner must start with. The
// server goes on simulating it until the first good report.
KP_API kp_status kp_lease_begin(kp_world *world, kp_character character, uint32_t epoch,
                                const kp_lease_limits *limits, kp_lease **lease, kp_shove *motion,
                                kp_error *error);

// Checks a report and, if it is good, follows it. KP_FAILED changes nothing, and gives "malformed",
// "replayed", "old_epoch", "not_finite", "too_fast", "out_of_reach", "joint_gap" or "through_wall".
KP_API kp_status kp_lease_read(kp_lease *lease, kp_world *world, const uint8_t *bytes, size_t size,
                               kp_error *error);

// Whether the host has teleported the ragdoll since the last kp_lease_advance. It must then end the
// lease, which leaves the ragdoll where it is.
KP_API bool kp_lease_was_moved(const kp_lease *lease, const kp_world *world);

// Moves the ragdoll on by one tick: call it before each step. True if the server has pushed the
// ragdoll since the last call, and then `shove` must go to the owner.
KP_API bool kp_lease_advance(kp_lease *lease, kp_world *world, kp_shove *shove);

// Hands the ragdoll back to the server's simulation, in its last good state, and frees the lease.
// Either may be NULL.
KP_API void kp_lease_end(kp_lease *lease, kp_world *world);

// On the owner: goes limp in the present pose, with the motion from kp_lease_begin.
KP_API kp_status kp_character_take_lease(kp_world *world, kp_character character, kp_shove motion,
                                         kp_error *error);

// On the owner: adds a shove from kp_lease_advance.
KP_API kp_status kp_ragdoll_shove(kp_world *world, kp_character character, kp_shove shove,
                                  kp_error *error);

// On the owner: writes a report for kp_lease_read.
KP_API kp_status kp_ragdoll_write_report(const kp_world *world, kp_character character,
                                         uint32_t epoch, kp_packet *packet, kp_error *error);

#endif
