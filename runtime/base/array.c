#include <stdio.h>
#include <stdlib.h>

static void *grow(void *block, size_t size);

// stb_ds would write through a null pointer.
#define STBDS_REALLOC(context, block, size) grow(block, size)
#define STBDS_FREE(context, block) free(block)
#define STB_DS_IMPLEMENTATION
#include "base/array.h"

void kp_abort_out_of_memory(void) {
  (void)fputs("kipup: out of memory\n", stderr);
  abort();
}

static void *grow(void *block, size_t size) {
  void *grown = realloc(block, size);
  if (!grown) kp_abort_out_of_memory();
  return grown;
}
