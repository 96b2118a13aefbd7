// Growable arrays: stb_ds's arrput, arrlen and the rest.
//
// One that cannot grow ends the process, so cap every size that comes from input, and take large
// blocks from calloc. stb_ds's hash maps change a global seed: do not use them.
#ifndef KP_BASE_ARRAY_H
#define KP_BASE_ARRAY_H

// Renamed so that a host can link its own stb_ds beside the static library.
#define stbds_arrfreef kp_stbds_arrfreef
#define stbds_arrgrowf kp_stbds_arrgrowf
#define stbds_hash_bytes kp_stbds_hash_bytes
#define stbds_hash_string kp_stbds_hash_string
#define stbds_hmdel_key kp_stbds_hmdel_key
#define stbds_hmfree_func kp_stbds_hmfree_func
#define stbds_hmget_key kp_stbds_hmget_key
#define stbds_hmget_key_ts kp_stbds_hmget_key_ts
#define stbds_hmput_default kp_stbds_hmput_default
#define stbds_hmput_key kp_stbds_hmput_key
#define stbds_rand_seed kp_stbds_rand_seed
#define stbds_shmode_func kp_stbds_shmode_func
#define stbds_stralloc kp_stbds_stralloc
#define stbds_strreset kp_stbds_strreset

#include <stdlib.h>
#include <string.h>

#include <stb_ds.h>

// For memory without which a tick could neither go on nor be undone. Says why, and aborts.
_Noreturn void kp_abort_out_of_memory(void);

#define kp_array_count(array) ((int)arrlen(array))

// Empties an array and keeps its memory.
#define kp_array_clear(array) ((array) ? (void)(stbds_header(array)->length = 0) : (void)0)

// Leaves the array allocated even when it is empty.
#define kp_array_resize(array, count)                                                              \
  do {                                                                                             \
    size_t resized_to = (size_t)(count);                                                           \
    if (!(array) || arrcap(array) < resized_to) arrsetcap(array, resized_to + 1);                  \
    stbds_header(array)->length = resized_to;                                                      \
  } while (0)

// Resizes the array and sets each of its bytes: 0xFF makes every int -1.
#define kp_array_reset(array, count, byte)                                                         \
  do {                                                                                             \
    kp_array_resize(array, count);                                                                 \
    memset(array, byte, arrlenu(array) * sizeof(*(array)));                                        \
  } while (0)

// `compare` must be a total order.
#define kp_array_sort(array, compare)                                                              \
  ((array) ? qsort(array, arrlenu(array), sizeof(*(array)), compare) : (void)0)

#define KP_COUNT_OF(fixed_array) ((int)(sizeof(fixed_array) / sizeof((fixed_array)[0])))

#endif
