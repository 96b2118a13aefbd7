#include "recast.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

#include <DetourNavMeshBuilder.h>
#include <Recast.h>

static rcConfig configure(const Level &level, const kp_profile &profile, float cell) {
  rcConfig config = {};
  config.cs = cell;
  config.ch = 0.2F;
  config.walkableSlopeAngle = profile.slope * 180 / RC_PI;
  config.walkableHeight = static_cast<int>(std::ceil(profile.height / config.ch - 1e-3F));
  config.walkableClimb = static_cast<int>(std::floor(profile.step / config.ch + 1e-3F));
  config.walkableRadius = static_cast<int>(std::ceil(profile.radius / cell - 1e-3F));
  config.maxEdgeLen = static_cast<int>(12 / cell);
  config.maxSimplificationError = 1.3F;
  config.minRegionArea = 8 * 8;
  config.mergeRegionArea = 20 * 20;
  config.maxVertsPerPoly = 6;
  config.detailSampleDist = cell * 6;
  config.detailSampleMaxError = config.ch;
  rcCalcBounds(&level.vertices[0].x, static_cast<int>(level.vertices.size()), config.bmin,
               config.bmax);
  rcCalcGridSize(config.bmin, config.bmax, cell, &config.width, &config.height);
  return config;
}

static rcCompactHeightfield *rasterise(rcContext *context, const rcConfig &config,
                                       const Level &level) {
  const float *vertices = &level.vertices[0].x;
  const int *indices = reinterpret_cast<const int *>(level.indices.data());
  int vertex_count = static_cast<int>(level.vertices.size());
  int count = static_cast<int>(level.indices.size() / 3);
  std::vector<unsigned char> areas(count);
  rcHeightfield *solid = rcAllocHeightfield();
  rcCreateHeightfield(context, *solid, config.width, config.height, config.bmin, config.bmax,
                      config.cs, config.ch);
  rcMarkWalkableTriangles(context, config.walkableSlopeAngle, vertices, vertex_count, indices,
                          count, areas.data());
  rcRasterizeTriangles(context, vertices, vertex_count, indices, areas.data(), count, *solid,
                       config.walkableClimb);
  rcFilterLowHangingWalkableObstacles(context, config.walkableClimb, *solid);
  rcFilterLedgeSpans(context, config.walkableHeight, config.walkableClimb, *solid);
  rcFilterWalkableLowHeightSpans(context, config.walkableHeight, *solid);
  rcCompactHeightfield *open = rcAllocCompactHeightfield();
  rcBuildCompactHeightfield(context, config.walkableHeight, config.walkableClimb, *solid, *open);
  rcFreeHeightField(solid);
  return open;
}

static dtNavMeshCreateParams describe(const rcPolyMesh &mesh, const rcPolyMeshDetail &detail) {
  dtNavMeshCreateParams parts = {};
  parts.verts = mesh.verts;
  parts.vertCount = mesh.nverts;
  parts.polys = mesh.polys;
  parts.polyAreas = mesh.areas;
  parts.polyFlags = mesh.flags;
  parts.polyCount = mesh.npolys;
  parts.nvp = mesh.nvp;
  parts.detailMeshes = detail.meshes;
  parts.detailVerts = detail.verts;
  parts.detailVertsCount = detail.nverts;
  parts.detailTris = detail.tris;
  parts.detailTriCount = detail.ntris;
  rcVcopy(parts.bmin, mesh.bmin);
  rcVcopy(parts.bmax, mesh.bmax);
  parts.cs = mesh.cs;
  parts.ch = mesh.ch;
  parts.buildBvTree = true;
  return parts;
}

Peer::Peer(const Level &level, const kp_profile &profile, float cell) {
  rcContext context(false);
  rcConfig config = configure(level, profile, cell);
  rcCompactHeightfield *open = rasterise(&context, config, level);
  rcErodeWalkableArea(&context, config.walkableRadius, *open);
  rcBuildDistanceField(&context, *open);
  rcBuildRegions(&context, *open, 0, config.minRegionArea, config.mergeRegionArea);
  rcContourSet *contours = rcAllocContourSet();
  rcBuildContours(&context, *open, config.maxSimplificationError, config.maxEdgeLen, *contours);
  rcPolyMesh *outline = rcAllocPolyMesh();
  rcBuildPolyMesh(&context, *contours, config.maxVertsPerPoly, *outline);
  rcPolyMeshDetail *detail = rcAllocPolyMeshDetail();
  rcBuildPolyMeshDetail(&context, *outline, *open, config.detailSampleDist,
                        config.detailSampleMaxError, *detail);
  polygons = outline->npolys;
  std::fill_n(outline->flags, polygons, 1);

  dtNavMeshCreateParams parts = describe(*outline, *detail);
  parts.walkableHeight = profile.height;
  parts.walkableRadius = profile.radius;
  parts.walkableClimb = profile.step;
  unsigned char *data = nullptr;
  int size = 0;
  if (!dtCreateNavMeshData(&parts, &data, &size)) std::abort();
  mesh->init(data, size, DT_TILE_FREE_DATA);
  query.init(mesh, 2048);
  rcFreeCompactHeightfield(open);
  rcFreeContourSet(contours);
  rcFreePolyMesh(outline);
  rcFreePolyMeshDetail(detail);
}

Peer::End Peer::locate(kp_vec3 point) const {
  const float reach[3] = {0.5F, 1, 0.5F};
  End end = {};
  query.findNearestPoly(&point.x, reach, &filter, &end.polygon, end.position);
  return end;
}

static float random_fraction() {
  static std::mt19937 generator(1);
  return static_cast<float>(generator() >> 8) * 0x1p-24F;
}

Peer::End Peer::random_end() const {
  End end = {};
  query.findRandomPoint(&filter, random_fraction, &end.polygon, end.position);
  return end;
}

bool Peer::find_path(const End &from, const End &to) {
  int length = 0;
  query.findPath(from.polygon, to.polygon, from.position, to.position, &filter, corridor, &length,
                 MOST_POLYGONS);
  if (length == 0 || corridor[length - 1] != to.polygon) return false;
  query.findStraightPath(from.position, to.position, corridor, length, &corners[0].x, nullptr,
                         nullptr, &corner_count, MOST_POLYGONS);
  return true;
}
