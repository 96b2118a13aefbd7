// How calls fail. A call that can fail returns a kp_status and takes a kp_error last, which may
// be NULL. A failing call changes nothing.
#ifndef KIPUP_BASE_STATUS_H
#define KIPUP_BASE_STATUS_H

typedef enum kp_status {
  KP_OK = 0,
  KP_FAILED, // An expected "no": no path, no room to stand, a corrupt file.
  KP_MISUSE, // The caller's mistake: NaN, a negative size, a dead handle, a limit passed.
  KP_OUT_OF_MEMORY,
} kp_status;

// Written only when a call fails.
typedef struct kp_error {
  const char *code;  // Short, stable and static, such as "unreachable".
  char message[512]; // A sentence for people.
} kp_error;

#endif
