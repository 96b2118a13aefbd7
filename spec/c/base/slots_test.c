#include "base/slots.h"
#include "support/test.h"

static void an_old_handle_never_means_the_newcomer(void **state UNUSED) {
  kp_slots slots = kp_slots_make("body", 4, 7);
  kp_error error;
  int first = -1;
  int second = -1;
  assert_ok(kp_slots_take(&slots, &first, NULL));
  uint64_t old = kp_slots_id(&slots, first);
  kp_slots_release(&slots, first);
  assert_ok(kp_slots_take(&slots, &second, NULL));
  assert_int_equal(first, second);
  assert_int_equal(kp_slots_resolve(&slots, old, &first, &error), KP_MISUSE);
  assert_contains(error.message, "body has been destroyed");
  assert_ok(kp_slots_resolve(&slots, kp_slots_id(&slots, second), &first, NULL));
  kp_slots_free(&slots);
}

static void a_foreign_handle_and_a_full_table_are_named(void **state UNUSED) {
  kp_slots ours = kp_slots_make("body", 1, 7);
  kp_slots theirs = kp_slots_make("body", 1, 8);
  kp_error error;
  int index = -1;
  assert_ok(kp_slots_take(&ours, &index, NULL));
  assert_ok(kp_slots_take(&theirs, &index, NULL));
  assert_int_equal(kp_slots_resolve(&ours, kp_slots_id(&theirs, 0), &index, &error), KP_MISUSE);
  assert_contains(error.message, "another world");
  assert_int_equal(kp_slots_take(&ours, &index, &error), KP_MISUSE);
  assert_contains(error.message, "at most 1");
  kp_slots_free(&ours);
  kp_slots_free(&theirs);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_old_handle_never_means_the_newcomer),
      cmocka_unit_test(a_foreign_handle_and_a_full_table_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
