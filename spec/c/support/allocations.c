// The linker's --wrap sends kipup's allocations through these functions.
#include <stdatomic.h>

#include "support/test.h"

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void *real_aligned_alloc(size_t alignment, size_t size) __asm__("__real_aligned_alloc");
void *counted_malloc(size_t size) __asm__("__wrap_malloc");
void *counted_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *counted_realloc(void *block, size_t size) __asm__("__wrap_realloc");
void *counted_aligned_alloc(size_t alignment, size_t size) __asm__("__wrap_aligned_alloc");

static atomic_long allocations;

long allocations_so_far(void) { return allocations; }

void *counted_malloc(size_t size) {
  allocations++;
  return real_malloc(size);
}

void *counted_calloc(size_t count, size_t size) {
  allocations++;
  return real_calloc(count, size);
}

void *counted_realloc(void *block, size_t size) {
  allocations++;
  return real_realloc(block, size);
}

void *counted_aligned_alloc(size_t alignment, size_t size) {
  allocations++;
  return real_aligned_alloc(alignment, size);
}
