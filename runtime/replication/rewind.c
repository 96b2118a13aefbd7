// The rows that clients were sent are the record of where they saw each character.
#include "base/vector.h"
#include "character/characters.h"
#include "collision/bodies.h"
#include "replication/publisher.h"

typedef struct moment {
  uint32_t before, after; // Snapshots.
  float fraction;
} moment;

static double tick_of(const kp_publisher *publisher, uint32_t snapshot) {
  return (double)publisher->ticks[snapshot % KP_HISTORY];
}

static moment find_moment(const kp_publisher *publisher, double tick) {
  uint32_t newest = publisher->snapshot;
  uint32_t before = newest;
  while (before > 1 && newest - before < KP_HISTORY - 1 && tick_of(publisher, before) > tick) {
    before--;
  }
  if (before == newest || !(tick > tick_of(publisher, before))) return (moment){before, before, 0};
  double start = tick_of(publisher, before);
  double span = tick_of(publisher, before + 1) - start;
  return (moment){before, before + 1, (float)((tick - start) / span)};
}

static void place(kp_world *world, const kp_rewound *where) {
  kp_character_record *record = kp_characters_at(world, kp_id_index(where->character.id));
  record->state.position = where->position;
  record->state.forward = where->forward;
  kp_body_at(world, record->body)->transform = where->capsule;
  kp_body_mark_moved(world, record->body);
  kp_census_follow(world, kp_id_index(where->character.id));
}

static void rewind_character(kp_publisher *publisher, kp_world *world,
                             const kp_published *published, moment when) {
  kp_character character = published->entity.character;
  const kp_character_record *record = kp_characters_at(world, kp_id_index(character.id));
  kp_row before = kp_history_row(&published->history, when.before);
  kp_row after = kp_history_row(&published->history, when.after);
  if (record->mode != KP_CHARACTER_STANDING || before.count == 0) return;
  kp_rewound where = {character, record->state.position, record->state.forward,
                      kp_body_at(world, record->body)->transform};
  arrput(publisher->rewound, where);
  kp_vec3 seen = kp_lerp(kp_row_position(before), kp_row_position(after), when.fraction);
  where.capsule.position = kp_add(where.capsule.position, kp_subtract(seen, where.position));
  where.position = seen;
  where.forward = kp_row_forward(when.fraction < 0.5F ? before : after);
  place(world, &where);
}

void kp_publisher_rewind(kp_publisher *publisher, kp_world *world, double tick,
                         kp_character except) {
  kp_publisher_restore(publisher, world);
  moment when = find_moment(publisher, tick);
  for (int id = 0; id < kp_array_count(publisher->entities); id++) {
    const kp_published *published = &publisher->entities[id];
    kp_character character = published->entity.character;
    if (character.id && character.id != except.id && kp_character_is_alive(world, character)) {
      rewind_character(publisher, world, published, when);
    }
  }
}

void kp_publisher_restore(kp_publisher *publisher, kp_world *world) {
  for (int index = 0; index < kp_array_count(publisher->rewound); index++) {
    const kp_rewound *where = &publisher->rewound[index];
    if (kp_character_is_alive(world, where->character)) place(world, where);
  }
  kp_array_clear(publisher->rewound);
}
