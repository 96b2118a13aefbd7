#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// The size of our address space, or 0 where the system does not tell.
static size_t mapped_bytes(void) {
  char line[64] = "";
  FILE *file = fopen("/proc/self/statm", "r");
  if (!file) return 0;
  bool has_line = fgets(line, sizeof line, file) != NULL;
  (void)fclose(file);
  return has_line ? strtoull(line, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE) : 0;
}

static void lower_limit(int resource, rlim_t value) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur <= value) return;
  limit.rlim_cur = value;
  setrlimit(resource, &limit);
}

// A host's crash reporter must not take the child's death for its own.
static void restore_fatal_signals(void) {
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGXCPU, SIGALRM, SIGPIPE};
  sigset_t set;
  sigemptyset(&set);
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
    (void)signal(fatal[i], SIG_DFL);
    sigaddset(&set, fatal[i]);
  }
  sigprocmask(SIG_UNBLOCK, &set, NULL);
}

static _Noreturn void be_the_child(const kp_job *job, int descriptor) {
  FILE *output = fdopen(fcntl(descriptor, F_DUPFD, STDERR_FILENO + 1), "wb");
  int nowhere = open("/dev/null", O_RDWR);
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) dup2(nowhere, stream);
  restore_fatal_signals();
  size_t mapped = mapped_bytes();
  if (mapped) lower_limit(RLIMIT_AS, mapped + job->memory);
  lower_limit(RLIMIT_CORE, 0);
  lower_limit(RLIMIT_CPU, job->seconds);
  alarm(4 * job->seconds);
  if (output) job->run(job->context, output);
  _exit(output && fclose(output) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool read_to_end(int descriptor, size_t limit, char **bytes, size_t *size) {
  for (size_t capacity = 0;;) {
    if (*size == capacity) {
      capacity = capacity ? 2 * capacity : 1 << 16;
      char *grown = capacity <= limit ? realloc(*bytes, capacity) : NULL;
      if (!grown) return false;
      *bytes = grown;
    }
    ssize_t count = read(descriptor, *bytes + *size, capacity - *size);
    if (count > 0) {
      *size += (size_t)count;
    } else if (count == 0 || errno != EINTR) {
      return count == 0;
    }
  }
}

// In a host that reaps its children itself there is no status, and the output has to tell.
static kp_job_outcome wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status == 0) return KP_JOB_ENDED;
  bool late = WIFSIGNALED(status) && (WTERMSIG(status) == SIGXCPU || WTERMSIG(status) == SIGALRM);
  return late ? KP_JOB_TIMED_OUT : KP_JOB_CRASHED;
}

kp_job_outcome kp_run_job(const kp_job *job, char **bytes, size_t *size) {
  int ends[2];
  *bytes = NULL;
  *size = 0;
  if (pipe(ends) != 0) return KP_JOB_NOT_RUN;
  fcntl(ends[0], F_SETFD, FD_CLOEXEC);
  fcntl(ends[1], F_SETFD, FD_CLOEXEC);
  pid_t child = fork();
  if (child == 0) {
    close(ends[0]);
    be_the_child(job, ends[1]);
  }
  close(ends[1]);
  bool complete = child > 0 && read_to_end(ends[0], job->memory, bytes, size);
  close(ends[0]);
  if (child < 0) return KP_JOB_NOT_RUN;
  kp_job_outcome outcome = wait_for(child);
  return complete ? outcome : KP_JOB_NOT_RUN;
}
