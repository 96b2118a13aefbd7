// What the files of the common part share, and no kind of space needs.
#ifndef KP_NAV_COMMON_H
#define KP_NAV_COMMON_H

#include "nav/kind.h"

// The part of a point that is not from a path, which a joined space has to look for.
#define KP_ANY_PART UINT16_MAX

// A region whose `touched` is set by any edit of the space within it.
typedef struct kp_watch {
  kp_bounds region;
  bool touched;
} kp_watch;

struct kp_search {
  kp_space *space;
  kp_path_request request; // Points at `profile`, so a search is never copied.
  kp_profile profile;
  void *state; // The kind's.
  uint64_t version;
  int restarts;
  bool under_way, finished;
};

// The steps of a search whose memory and space the caller keeps. It must not be run once the
// space has changed, and stops by itself when it succeeds or fails.
kp_status kp_search_prepare(kp_search *search, kp_space *space, const kp_path_request *request,
                            kp_error *error);
kp_status kp_search_run(kp_search *search, int64_t *budget, kp_path *path, bool *done,
                        kp_error *error);
void kp_search_stop(kp_search *search);

void kp_space_add_watch(kp_space *space, kp_watch *watch);
void kp_space_remove_watch(kp_space *space, const kp_watch *watch);

// Replaces the copies that `part` holds of a joined space's obstacles.
void kp_overlay_lend(const kp_space *lender, kp_space *part, kp_bounds changed);

// Leaves those copies to the part for good. When a space is freed must not change any path.
void kp_overlay_bequeath(const kp_space *lender, kp_space *part);

// Splits a path where it meets each closed door, and marks the stretch through it.
void kp_path_mark_doors(kp_path *path, const kp_space *space);

// Whether a door has shut across a step since its path was marked, so nobody would stop to open it.
bool kp_meets_unmarked_door(const kp_space *space, const kp_profile *profile,
                            const kp_path_point *from, const kp_path_point *to);

void kp_path_clear(kp_path *path);
void kp_path_copy(kp_path *copy, const kp_path *path);
double kp_path_measure(const kp_path *path);

// A path that answers the request in the space as it is now, or NULL.
const kp_path *kp_cache_find(const kp_space *space, const kp_path_request *request);
void kp_cache_keep(kp_space *space, const kp_path_request *request, const kp_path *path);
void kp_cache_free(kp_space *space);

#endif
