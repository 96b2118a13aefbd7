// True shortest lengths by another method than the search's: Dijkstra's, over the straight lines
// between all the corners of a navmesh's walls and the ends of its drops.
#ifndef SPEC_SUPPORT_SIGHT_GRAPH_H
#define SPEC_SUPPORT_SIGHT_GRAPH_H

#include "kipup/nav/path.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sight_graph sight_graph;

sight_graph *sight_graph_create(kp_space *navmesh);
void sight_graph_destroy(sight_graph *graph);

// As seen from above. INFINITY if there is no way.
double sight_graph_distance(sight_graph *graph, kp_vec3 from, kp_vec3 to);

double length_from_above(const kp_path *path);

#ifdef __cplusplus
}
#endif

#endif
