#include "geometry/mass.h"

#include "base/array.h"
#include "geometry/axes.h"

// Integrals over a solid of 1, of the position, and of its outer product with itself.
typedef struct moments {
  double volume;
  kp_precise first;
  kp_precise second[3];
} moments;

kp_mass_properties kp_capsule_mass(float radius, float half_segment) {
  float caps = 4 * radius / 3;
  float barrel = 2 * half_segment;
  float cap_share = caps / (caps + barrel);
  float barrel_share = 1 - cap_share;
  float squared = radius * radius;
  float along = squared * (0.4F * cap_share + 0.5F * barrel_share);
  float across = barrel_share * (squared / 4 + half_segment * half_segment / 3) +
                 cap_share * (0.4F * squared + half_segment * (half_segment + 0.75F * radius));
  return (kp_mass_properties){
      KP_PI * squared * (caps + barrel), KP_ZERO, {across, along, across}, KP_IDENTITY};
}

// From the mean squared distance along each axis.
static kp_vec3 inertia_of(kp_vec3 spread) {
  return (kp_vec3){spread.y + spread.z, spread.z + spread.x, spread.x + spread.y};
}

kp_mass_properties kp_box_mass(kp_vec3 half_size) {
  kp_vec3 spread = kp_scale(kp_multiply(half_size, half_size), 1.0F / 3);
  return (kp_mass_properties){8 * half_size.x * half_size.y * half_size.z, KP_ZERO,
                              inertia_of(spread), KP_IDENTITY};
}

static void add_outer_product(moments *sum, kp_precise vector, double weight) {
  sum->second[0] = kp_precise_add_scaled(sum->second[0], vector, vector.x * weight);
  sum->second[1] = kp_precise_add_scaled(sum->second[1], vector, vector.y * weight);
  sum->second[2] = kp_precise_add_scaled(sum->second[2], vector, vector.z * weight);
}

static double spread_between(const moments *sum, kp_vec3 first, kp_vec3 second) {
  kp_precise along = kp_precise_of(second);
  kp_precise image = {kp_precise_dot(sum->second[0], along), kp_precise_dot(sum->second[1], along),
                      kp_precise_dot(sum->second[2], along)};
  return kp_precise_dot(kp_precise_of(first), image) / sum->volume;
}

// One step of Jacobi's method: the turn about an axis that uncouples the other two.
static kp_quat uncoupled(const moments *sum, kp_quat frame, int axis) {
  kp_vec3 axes[3];
  kp_axes_of(frame, axes);
  kp_vec3 first = axes[(axis + 1) % 3];
  kp_vec3 second = axes[(axis + 2) % 3];
  double coupling = spread_between(sum, first, second);
  double spreads[2] = {spread_between(sum, first, first), spread_between(sum, second, second)};
  if (fabs(coupling) <= 1e-7 * (spreads[0] + spreads[1])) return frame;
  double ratio = (spreads[0] - spreads[1]) / (2 * coupling);
  double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
  kp_vec3 turn = kp_scale(kp_unit_axis(axis), (float)(tangent / (1 + sqrt(tangent * tangent + 1))));
  return kp_quat_normalized(kp_quat_multiply(frame, (kp_quat){turn.x, turn.y, turn.z, 1}));
}

static kp_mass_properties properties_of(moments sum, kp_vec3 origin) {
  kp_precise center = kp_precise_scale(sum.first, 1 / sum.volume);
  add_outer_product(&sum, center, -sum.volume);
  kp_quat frame = KP_IDENTITY;
  for (int step = 0; step < 24; step++) frame = uncoupled(&sum, frame, step % 3);
  kp_vec3 axes[3];
  kp_axes_of(frame, axes);
  kp_precise spread = {spread_between(&sum, axes[0], axes[0]),
                       spread_between(&sum, axes[1], axes[1]),
                       spread_between(&sum, axes[2], axes[2])};
  return (kp_mass_properties){(float)sum.volume, kp_add(origin, kp_rounded(center)),
                              inertia_of(kp_rounded(spread)), frame};
}

// Sums the tetrahedra between one vertex and each triangle.
kp_mass_properties kp_hull_mass(const kp_hull *hull) {
  kp_precise origin = kp_precise_of(hull->vertices[0]);
  moments sum = {0};
  for (int i = 0; i < kp_array_count(hull->triangles); i += 3) {
    kp_precise corners[3];
    kp_precise total = {0, 0, 0};
    for (int j = 0; j < 3; j++) {
      corners[j] =
          kp_precise_subtract(kp_precise_of(hull->vertices[hull->triangles[i + j]]), origin);
      total = kp_precise_add_scaled(total, corners[j], 1);
    }
    double volume = kp_precise_dot(corners[0], kp_precise_cross(corners[1], corners[2])) / 6;
    sum.volume += volume;
    sum.first = kp_precise_add_scaled(sum.first, total, volume / 4);
    add_outer_product(&sum, total, volume / 20);
    for (int j = 0; j < 3; j++) add_outer_product(&sum, corners[j], volume / 20);
  }
  return properties_of(sum, hull->vertices[0]);
}

static void add_solid(moments *sum, const kp_mass_properties *mass, kp_transform transform) {
  kp_precise center = kp_precise_of(kp_to_world(transform, mass->center));
  sum->volume += mass->volume;
  sum->first = kp_precise_add_scaled(sum->first, center, mass->volume);
  add_outer_product(sum, center, mass->volume);
  kp_vec3 axes[3];
  kp_axes_of(kp_quat_multiply(transform.rotation, mass->inertia_frame), axes);
  double total = ((double)mass->inertia.x + mass->inertia.y + mass->inertia.z) / 2;
  for (int axis = 0; axis < 3; axis++) {
    double spread = total - kp_component(mass->inertia, axis);
    add_outer_product(sum, kp_precise_of(axes[axis]), spread > 0 ? spread * mass->volume : 0);
  }
}

kp_mass_properties kp_compound_mass(const kp_child *children, int count) {
  kp_vec3 origin = children[0].transform.position;
  moments sum = {0};
  for (int i = 0; i < count; i++) {
    if (children[i].shape->mass.volume == 0)
      return (kp_mass_properties){.inertia_frame = KP_IDENTITY};
    add_solid(&sum, &children[i].shape->mass, kp_transform_from(origin, children[i].transform));
  }
  return properties_of(sum, origin);
}
