#include "nav/lattice/labelling.h"

#include <stdlib.h>

void kp_labelling_reset(kp_labelling *regions) {
  kp_array_clear(regions->parents);
  kp_labelling_new_label(regions);
}

void kp_labelling_free(kp_labelling *regions) {
  arrfree(regions->parents);
  arrfree(regions->seeds);
  arrfree(regions->queue);
  arrfree(regions->neighbours);
  arrfree(regions->pending);
}

// Each flood has a new label, from `first` on, and counts its queued nodes in `pending`.
typedef struct flood_race {
  kp_labelling *regions;
  kp_neighbour_finder *find;
  const void *graph;
  uint32_t first;
  int floods; // Those still running.
} flood_race;

static int *pending_of(const flood_race *race, uint32_t flood) {
  return &race->regions->pending[flood - race->first];
}

static void claim(flood_race *race, uint32_t node, uint32_t flood) {
  race->regions->labels[node] = flood;
  arrput(race->regions->queue, node);
  ++*pending_of(race, flood);
}

static void spread(flood_race *race, uint32_t node) {
  kp_labelling *regions = race->regions;
  uint32_t flood = kp_region_of(regions, node);
  kp_array_clear(regions->neighbours);
  race->find(race->graph, node, &regions->neighbours);
  for (int i = 0; i < kp_array_count(regions->neighbours); i++) {
    uint32_t neighbour = regions->neighbours[i];
    uint32_t label = regions->labels[neighbour];
    if (label && label < race->first) claim(race, neighbour, flood);
    uint32_t other = label < race->first ? flood : kp_region_of(regions, neighbour);
    if (other == flood) continue;
    int pending = *pending_of(race, flood) + *pending_of(race, other);
    flood = kp_forest_join(regions->parents, flood, other);
    *pending_of(race, flood) = pending;
    race->floods--;
  }
  if (--*pending_of(race, flood) == 0) race->floods--;
}

// The seeds are all of one region.
static void run_race(flood_race race, const uint64_t *seeds, int count) {
  kp_labelling *regions = race.regions;
  race.first = kp_array_count(regions->parents);
  kp_array_clear(regions->queue);
  kp_array_clear(regions->pending);
  for (int i = 0; i < count; i++) {
    uint32_t node = (uint32_t)seeds[i];
    if (regions->labels[node] >= race.first) continue;
    arrput(regions->pending, 0);
    claim(&race, node, kp_labelling_new_label(regions));
    race.floods++;
  }
  int next = 0;
  while (race.floods > 1) spread(&race, regions->queue[next++]);
  if (race.floods == 1) {
    kp_forest_join(regions->parents, seeds[0] >> 32, regions->labels[regions->queue[next]]);
  }
}

static int compare_seeds(const void *a, const void *b) {
  uint64_t first = *(const uint64_t *)a;
  uint64_t second = *(const uint64_t *)b;
  return (first > second) - (first < second);
}

void kp_labelling_split(kp_labelling *regions, kp_neighbour_finder *find, const void *graph) {
  uint64_t *seeds = regions->seeds;
  int count = kp_array_count(seeds);
  if (count == 0) return;
  // With its region above each, sorting groups them.
  for (int i = 0; i < count; i++) seeds[i] |= (uint64_t)kp_region_of(regions, seeds[i]) << 32;
  qsort(seeds, count, sizeof *seeds, compare_seeds);
  for (int first = 0, end = 0; first < count; first = end) {
    while (end < count && seeds[end] >> 32 == seeds[first] >> 32) end++;
    run_race((flood_race){regions, find, .graph = graph}, seeds + first, end - first);
  }
  kp_array_clear(regions->seeds);
}
