#include <string.h>

#include "base/error.h"
#include "ragdoll/rig/rig.h"

#define MIN_RADIUS 0.001F
#define MIN_MASS 1e-4F

static kp_status check_joint(const kp_part *part, kp_error *error) {
  if (part->joint != KP_JOINT_BALL && part->joint != KP_JOINT_HINGE &&
      part->joint != KP_JOINT_WELD) {
    return kp_misuse(error, "its joint must be a ball, a hinge or a weld");
  }
  KP_TRY(kp_check_vector("axis", part->axis, error));
  if (part->joint == KP_JOINT_HINGE)
    KP_TRY(kp_check_direction("a hinge's axis", part->axis, error));
  KP_TRY(kp_check_vector("cone_axis", part->cone_axis, error));
  KP_TRY(kp_check_range("cone", part->cone, 0, KP_PI, error));
  KP_TRY(kp_check_range("the lower limit", part->lower, -2 * KP_PI, 2 * KP_PI, error));
  KP_TRY(kp_check_range("the upper limit", part->upper, -2 * KP_PI, 2 * KP_PI, error));
  if (part->lower > part->upper) {
    return kp_misuse(error, "its limits are reversed: %g is above %g", part->lower, part->upper);
  }
  return kp_check_range("friction", part->friction, -KP_MAX_MAGNITUDE, KP_MAX_MAGNITUDE, error);
}

static kp_status check_part(const kp_part *part, kp_error *error) {
  KP_TRY(kp_check_vector("point0", part->point0, error));
  KP_TRY(kp_check_vector("point1", part->point1, error));
  KP_TRY(kp_check_vector("anchor", part->anchor, error));
  KP_TRY(kp_check_range("radius", part->radius, MIN_RADIUS, KP_MAX_MAGNITUDE, error));
  if (part->mass == 0) return kp_misuse(error, "it has no mass");
  KP_TRY(kp_check_range("mass", part->mass, MIN_MASS, KP_MAX_MAGNITUDE, error));
  return part->parent ? check_joint(part, error) : KP_OK;
}

static int find(const kp_part *parts, int count, const char *name) {
  for (int i = 0; i < count; i++) {
    if (strcmp(parts[i].name, name) == 0) return i;
  }
  return -1;
}

static kp_status check_ancestors(const kp_part *parts, int count, int index, kp_error *error) {
  const char *parent = parts[index].parent;
  if (find(parts, count, parts[index].name) != index) return kp_misuse(error, "there are two");
  if (parent && find(parts, count, parent) < 0) {
    return kp_misuse(error, "its parent \"%s\" is missing", parent);
  }
  int ancestor = index;
  for (int steps = 0; steps < count && ancestor >= 0 && parts[ancestor].parent; steps++) {
    ancestor = find(parts, count, parts[ancestor].parent);
    if (ancestor == index) return kp_misuse(error, "it is its own ancestor, in a cycle");
  }
  return KP_OK;
}

static kp_status check_parts(const kp_part *parts, int count, kp_error *error) {
  if (count < 1 || count > KP_MAX_PARTS) {
    return kp_misuse(error, "a rig simulates from 1 to %d bones, got %d", KP_MAX_PARTS, count);
  }
  for (int i = 0; i < count; i++) {
    KP_TRY(kp_check_name("bone", parts[i].name, KP_MAX_BONE_NAME, error));
  }
  const char *root = NULL;
  for (int i = 0; i < count; i++) {
    KP_TRY(kp_blame(check_ancestors(parts, count, i, error), "bone", parts[i].name, error));
    KP_TRY(kp_blame(check_part(&parts[i], error), "bone", parts[i].name, error));
    if (parts[i].parent) continue;
    if (root)
      return kp_misuse(error, "bones \"%s\" and \"%s\" both lack a parent", root, parts[i].name);
    root = parts[i].name;
  }
  return KP_OK;
}

kp_status kp_parts_order(const kp_rig_definition *definition, kp_part *parts, int *parents,
                         kp_error *error) {
  int count = definition->part_count;
  KP_TRY(check_parts(definition->parts, count, error));
  // With no cycle and no missing parent, each pass places at least one part.
  for (int placed = 0; placed < count;) {
    for (const kp_part *part = definition->parts; part < definition->parts + count; part++) {
      int parent = part->parent ? find(parts, placed, part->parent) : -1;
      if ((part->parent && parent < 0) || find(parts, placed, part->name) >= 0) continue;
      parents[placed] = parent;
      parts[placed++] = *part;
    }
  }
  return KP_OK;
}
