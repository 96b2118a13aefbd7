#define _XOPEN_SOURCE 700 // NOLINT: the C library reads this name, and only then declares realpath.
#include "base/platform/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"

// The coarsest clock of a common file system, FAT's, has steps of this many seconds.
#define COARSEST_STEP 2

static kp_status fail(const char *action, const char *path, int cause, kp_error *error) {
  return kp_fail(error, "io", "cannot %s %s: %s", action, path, strerror(cause));
}

kp_status kp_file_get_status(const char *path, kp_file_status *status, kp_error *error) {
  struct stat found;
  if (stat(path, &found) != 0) return fail("read", path, errno, error);
  uint64_t identity[] = {found.st_dev, found.st_ino, (uint64_t)found.st_size,
                         (uint64_t)found.st_mtime, (uint64_t)found.st_ctime};
  bool is_settled = time(NULL) - found.st_ctime > COARSEST_STEP;
  *status = (kp_file_status){
      .is_file = S_ISREG(found.st_mode),
      .is_folder = S_ISDIR(found.st_mode),
      .size = (uint64_t)found.st_size,
      .stamp = is_settled ? KP_HASH_VALUE(0, identity) | 1 : 0,
  };
  return KP_OK;
}

// These two give 0 or the cause of the failure.
static int write_all(int file, const char *bytes, size_t size) {
  while (size > 0) {
    ssize_t written = write(file, bytes, size);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return errno;
    bytes += written;
    size -= (size_t)written;
  }
  return fsync(file) == 0 ? 0 : errno;
}

static int write_new_file(const char *path, mode_t mode, const void *bytes, size_t size) {
  unlink(path); // Left by a killed process that had this one's number.
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file < 0) return errno;
  int cause = write_all(file, bytes, size);
  return close(file) != 0 && cause == 0 ? errno : cause;
}

kp_status kp_file_replace(const char *path, const void *bytes, size_t size, kp_error *error) {
  struct stat old;
  bool exists = stat(path, &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    return kp_fail(error, "io", "cannot write %s: it is not an ordinary file", path);
  }
  // A symbolic link stays one: the file that it names is replaced.
  char linked[KP_MAX_PATH];
  const char *target = exists && realpath(path, linked) ? linked : path;
  char temporary[KP_MAX_PATH];
  int length = snprintf(temporary, sizeof temporary, "%s.%ld.tmp", target, (long)getpid());
  if (length >= KP_MAX_PATH) return fail("write", path, ENAMETOOLONG, error);
  int cause = write_new_file(temporary, exists ? old.st_mode & 0777 : 0666, bytes, size);
  if (cause == 0 && rename(temporary, target) != 0) cause = errno;
  if (cause == 0) return KP_OK;
  unlink(temporary);
  return fail("write", path, cause, error);
}

kp_status kp_folder_make(const char *path, kp_error *error) {
  if (mkdir(path, 0777) == 0) return KP_OK;
  int cause = errno;
  struct stat found;
  if (stat(path, &found) == 0 && S_ISDIR(found.st_mode)) return KP_OK;
  return fail("make the folder", path, cause, error);
}

kp_status kp_folder_get_current(char path[KP_MAX_PATH], kp_error *error) {
  return getcwd(path, KP_MAX_PATH) ? KP_OK : fail("find", "the current folder", errno, error);
}
