// Runs a job that may crash or never end in a child process, with limits. POSIX only.
#ifndef KP_IMPORT_PROCESS_H
#define KP_IMPORT_PROCESS_H

#include <stdio.h>

typedef struct kp_job {
  void (*run)(const void *context, FILE *output); // In the child, on a copy of our memory.
  const void *context;
  unsigned seconds; // Of processor time. A job that waits gets four times as long.
  size_t memory;    // Bytes that it may take beyond ours, and bytes that it may write.
} kp_job;

typedef enum kp_job_outcome {
  KP_JOB_ENDED,
  KP_JOB_CRASHED,
  KP_JOB_TIMED_OUT,
  KP_JOB_NOT_RUN, // The system refused a process or memory.
} kp_job_outcome;

// Waits for the job. What it wrote is left in `*bytes`, which the caller frees in any case.
kp_job_outcome kp_run_job(const kp_job *job, char **bytes, size_t *size);

#endif
