// cglm, held to its scalar code. Its SSE and NEON paths add in different orders and may fuse
// multiplies, which would give each platform its own results. It has no switch for that, so the
// macros that it tests are hidden while it is read.
#ifndef KP_BASE_CGLM_H
#define KP_BASE_CGLM_H

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define CGLM_ALL_UNALIGNED
#pragma push_macro("__SSE__")
#pragma push_macro("__SSE2__")
#pragma push_macro("__SSE3__")
#pragma push_macro("__SSE4_1__")
#pragma push_macro("__SSE4_2__")
#pragma push_macro("__AVX__")
#pragma push_macro("__ARM_NEON")
#pragma push_macro("__ARM_NEON__")
#pragma push_macro("__ARM_NEON_FP")
#undef __SSE__
#undef __SSE2__
#undef __SSE3__
#undef __SSE4_1__
#undef __SSE4_2__
#undef __AVX__
#undef __ARM_NEON
#undef __ARM_NEON__
#undef __ARM_NEON_FP

#include <cglm/struct/quat.h>
#include <cglm/struct/vec3.h>

#pragma pop_macro("__SSE__")
#pragma pop_macro("__SSE2__")
#pragma pop_macro("__SSE3__")
#pragma pop_macro("__SSE4_1__")
#pragma pop_macro("__SSE4_2__")
#pragma pop_macro("__AVX__")
#pragma pop_macro("__ARM_NEON")
#pragma pop_macro("__ARM_NEON__")
#pragma pop_macro("__ARM_NEON_FP")

#endif
