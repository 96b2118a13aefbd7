// What scripts need of a file system beyond standard C. Failures have the code "io", and a message
// that names the path and the cause.
#ifndef KP_BASE_PLATFORM_FILES_H
#define KP_BASE_PLATFORM_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kipup/base/status.h"

#define KP_MAX_PATH 4096

typedef struct kp_file_status {
  bool is_file; // An ordinary one, and not a pipe or a device, whose reading might never end.
  bool is_folder;
  uint64_t size;
  // Differs whenever the content may have, also after a rename. It is 0 for a file written so
  // lately that a second write could get the same time.
  uint64_t stamp;
} kp_file_status;

kp_status kp_file_get_status(const char *path, kp_file_status *status, kp_error *error);

// Writes a temporary file beside `path`, flushes it to the disk and renames it. Whenever the
// process dies, `path` holds either its old content or its new.
kp_status kp_file_replace(const char *path, const void *bytes, size_t size, kp_error *error);

// Succeeds if the folder is already there. Its parent must be.
kp_status kp_folder_make(const char *path, kp_error *error);

kp_status kp_folder_get_current(char path[KP_MAX_PATH], kp_error *error);

#endif
