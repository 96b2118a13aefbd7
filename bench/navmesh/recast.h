// Recast's single mesh and Detour's queries, with the settings of their own demo.
#ifndef BENCH_NAVMESH_RECAST_H
#define BENCH_NAVMESH_RECAST_H

#include <DetourNavMeshQuery.h>

#include "level.h"

class Peer {
public:
  struct End {
    dtPolyRef polygon;
    float position[3];
  };

  Peer(const Level &level, const kp_profile &profile, float cell);
  Peer(const Peer &) = delete;
  ~Peer() { dtFreeNavMesh(mesh); }

  int polygon_count() const { return polygons; }
  dtNavMesh *navmesh() const { return mesh; }
  End locate(kp_vec3 point) const; // Its polygon is 0 if there is none near.
  End random_end() const;

  // findPath and findStraightPath. False unless the path is whole.
  bool find_path(const End &from, const End &to);
  std::vector<kp_vec3> path() const { return {corners, corners + corner_count}; }

private:
  enum { MOST_POLYGONS = 1024 };
  dtNavMesh *mesh = dtAllocNavMesh();
  dtNavMeshQuery query;
  dtQueryFilter filter;
  int polygons = 0;
  dtPolyRef corridor[MOST_POLYGONS] = {};
  kp_vec3 corners[MOST_POLYGONS] = {};
  int corner_count = 0;
};

#endif
