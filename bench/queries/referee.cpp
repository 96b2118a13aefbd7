// Settles disputed casts among props, in double precision and by a method that neither engine uses.
#include <algorithm>
#include <cmath>

#include "scene.h"

struct Point {
  double x, y, z;
};

static Point cross(Point a, Point b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static Point seen_from(kp_transform frame, Point point) {
  Point offset = {point.x - frame.position.x, point.y - frame.position.y,
                  point.z - frame.position.z};
  Point axis = {-frame.rotation.x, -frame.rotation.y, -frame.rotation.z};
  Point once = cross(axis, offset);
  Point twice = cross(axis, once);
  double w = frame.rotation.w;
  return {offset.x + 2 * (w * once.x + twice.x), offset.y + 2 * (w * once.y + twice.y),
          offset.z + 2 * (w * once.z + twice.z)};
}

static double signed_distance(const Prop &prop, Point point) {
  Point local = seen_from(prop.transform, point);
  if (prop.kind == KP_SPHERE) return std::hypot(local.x, local.y, local.z) - prop.extent;
  Point out = {std::fabs(local.x) - prop.extent, std::fabs(local.y) - prop.extent,
               std::fabs(local.z) - prop.extent};
  if (prop.kind == KP_CAPSULE)
    return std::hypot(local.x, std::max(out.y, 0.0), local.z) - prop.extent / 2;
  return std::hypot(std::max(out.x, 0.0), std::max(out.y, 0.0), std::max(out.z, 0.0)) +
         std::min(std::max({out.x, out.y, out.z}), 0.0);
}

// A ternary search along the probe's axis.
static double gap_from_probe(const Prop &prop, Point center) {
  auto gap_at = [&](double height) {
    return signed_distance(prop, {center.x, center.y + height, center.z});
  };
  if (gap_at(0) > PROBE_HEIGHT) return PROBE_HEIGHT / 2;
  double high = PROBE_HEIGHT / 2 - PROBE_RADIUS;
  double low = -high;
  for (int step = 0; step < 50; step++) {
    double third = (high - low) / 3;
    gap_at(low + third) < gap_at(high - third) ? high -= third : low += third;
  }
  return gap_at(low) - PROBE_RADIUS;
}

double gap_along(const Scene &scene, Ask ask, const Query &query, double distance) {
  Point point = {query.origin.x + distance * query.direction.x,
                 query.origin.y + distance * query.direction.y,
                 query.origin.z + distance * query.direction.z};
  double least = INFINITY;
  for (const Prop &prop : scene.props) {
    least = std::min(least,
                     ask == Ask::ray ? signed_distance(prop, point) : gap_from_probe(prop, point));
  }
  return least;
}
