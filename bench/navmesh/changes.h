// What a door and a crate cost in a small level and in a large one.
#ifndef BENCH_NAVMESH_CHANGES_H
#define BENCH_NAVMESH_CHANGES_H

void report_changes();

#endif
