#include "base/array.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/test.h"

// AddressSanitizer reads this, and would otherwise stop at the request itself.
__attribute__((visibility("default"))) const char *options(void) __asm__("__asan_default_options");
const char *options(void) { return "allocator_may_return_null=1"; }

static void an_array_that_cannot_grow_says_so_and_aborts(void **state UNUSED) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    char *bytes = NULL;
    arrsetcap(bytes, (size_t)1 << 60);
    _exit(bytes ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  int status = 0;
  char said[1000] = "";
  close(ends[1]);
  waitpid(child, &status, 0);
  assert_true(read(ends[0], said, sizeof said - 1) > 0);
  close(ends[0]);
  assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
  assert_non_null(strstr(said, "kipup: out of memory"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_array_that_cannot_grow_says_so_and_aborts)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
