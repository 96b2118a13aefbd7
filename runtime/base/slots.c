#include "base/slots.h"

#include "base/error.h"

enum { LAST_GENERATION = 0xFFFFFE };

kp_slots kp_slots_make(const char *noun, int limit, uint16_t stamp) {
  return (kp_slots){.noun = noun, .limit = limit, .stamp = stamp};
}

void kp_slots_free(kp_slots *slots) {
  arrfree(slots->generations);
  arrfree(slots->free_indices);
}

kp_status kp_slots_take(kp_slots *slots, int *index, kp_error *error) {
  if (kp_array_count(slots->free_indices) > 0) {
    *index = arrpop(slots->free_indices);
  } else if (kp_slots_span(slots) < slots->limit) {
    *index = kp_slots_span(slots);
    arrput(slots->generations, 0);
  } else {
    return kp_misuse(error, "no room for another %s: a world holds at most %d", slots->noun,
                     slots->limit);
  }
  slots->generations[*index]++;
  slots->live_count++;
  return KP_OK;
}

void kp_slots_release(kp_slots *slots, int index) {
  slots->live_count--;
  // A slot that has run out of generations retires, so an old handle never means a newcomer.
  if (++slots->generations[index] < LAST_GENERATION) arrput(slots->free_indices, index);
}

kp_status kp_slots_resolve(const kp_slots *slots, uint64_t id, int *index, kp_error *error) {
  int found = kp_id_index(id);
  if (found < kp_slots_span(slots) && kp_slots_id(slots, found) == id &&
      kp_slots_is_live(slots, found)) {
    *index = found;
    return KP_OK;
  }
  if (id == 0) return kp_misuse(error, "the %s handle is empty", slots->noun);
  if (id >> 48 != slots->stamp) {
    return kp_misuse(error, "the %s belongs to another world", slots->noun);
  }
  return kp_misuse(error, "the %s has been destroyed", slots->noun);
}
