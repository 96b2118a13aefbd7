// A scene with some of everything that moves: ragdolls, props of each shape, each kind of joint, a
// platform, walking characters and a blast, on a bumpy mesh. It needs no cmocka.
#ifndef SPEC_SUPPORT_BRAWL_H
#define SPEC_SUPPORT_BRAWL_H

#include <stdint.h>

// A digest of the world and of its events after every tick.
uint64_t brawl_hash(int lanes, int threads, int ticks);

#endif
