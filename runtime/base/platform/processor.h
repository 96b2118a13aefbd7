// What the processor can run.
#ifndef KP_BASE_PLATFORM_PROCESSOR_H
#define KP_BASE_PLATFORM_PROCESSOR_H

// The widest build of the wide code that runs here: 8 with AVX2, otherwise 4.
static inline int kp_widest_lanes(void) {
#ifdef KP_HAS_8_LANES
  return __builtin_cpu_supports("avx2") ? 8 : 4;
#else
  return 4;
#endif
}

// For the body of a loop that waits for another thread.
static inline void kp_pause(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

#endif
