// Growable arrays, for counts that are ints and may be zero.
#ifndef KP_NAV_MESH_ARRAYS_H
#define KP_NAV_MESH_ARRAYS_H

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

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

#endif
