// Linkage of the public API.
#ifndef KIPUP_BASE_EXPORT_H
#define KIPUP_BASE_EXPORT_H

#ifdef __cplusplus
#define KP_API extern "C" __attribute__((visibility("default")))
#else
#define KP_API extern __attribute__((visibility("default")))
#endif

#endif
