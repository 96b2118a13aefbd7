// Growable arrays: stb_ds's arrput, arrlen and the rest.
//
// stb_ds does not check realloc, so cap every size that comes from input, and take large blocks
// from calloc. Its hash maps change a global seed: do not use them.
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

#include <stb_ds.h>

#define kp_array_count(array) ((int)arrlen(array))

// Empties an array and keeps its memory.
#define kp_array_clear(array) ((array) ? (void)(stbds_header(array)->length = 0) : (void)0)

#define KP_COUNT_OF(fixed_array) ((int)(sizeof(fixed_array) / sizeof((fixed_array)[0])))

#endif
