#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t kp_hash(uint64_t hash, const void *bytes, size_t size) {
  return bytes && size ? XXH64(bytes, size, hash) : XXH64("", 0, hash);
}
